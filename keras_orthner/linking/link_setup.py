"""What a run links with, in a form that can be recorded and sent to its workers."""

from __future__ import annotations

import socket
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from os import PathLike
from pathlib import Path

from keras_orthner.errors import OrthnerError
from keras_orthner.linking.learnt import Learnt
from keras_orthner.linking.linker import Linker, open_linker
from keras_orthner.linking.own import OwnFile, parse_own_files
from keras_orthner.linking.store import find_tables, index_folder, named_folder
from keras_orthner.linking.tables import VOCABULARIES


@dataclass(frozen=True, slots=True)
class LinkSetup:
    """`folder` holds the standard vocabularies, unless they are the installed ones.

    `digest` is of the content of all that decides the ids, wherever it lies.
    """

    own: tuple[OwnFile, ...]
    folder: Path | None
    digest: str = ""

    @classmethod
    def checked(
        cls, vocabularies: Iterable[str | PathLike[str]], say: Callable[[str], None]
    ) -> LinkSetup:
        """Loads it all once, so that a mistake shows now and the workers find the indexes."""
        files = parse_own_files(vocabularies)
        setup = cls(
            tuple(file._replace(path=file.path.resolve()) for file in files), named_folder()
        )
        open_linker(setup.own, setup.folder, say)
        return replace(setup, digest=_digest(setup))

    def linker(self) -> Linker:
        """Call this in a worker, which loads it once."""
        return _load(self)


@lru_cache(maxsize=1)
def _load(setup: LinkSetup) -> Linker:
    if _digest(setup) != setup.digest:
        raise OrthnerError(
            f"The worker on {socket.gethostname()} has other vocabularies than the run began with. "
            "Give every machine the same ones, such as by ORTHNER_VOCABULARIES on a shared drive."
        )
    return open_linker(setup.own, setup.folder, say=lambda _: None)


def _digest(setup: LinkSetup) -> str:
    learnt, tables = Learnt(), find_tables(setup.folder)
    parts = [learnt.digest(label) for label in (None, *VOCABULARIES)]
    parts += [index_folder(label, table, learnt).name for label, table in tables.items()]
    parts += [f"{label}={sha256(path.read_bytes()).hexdigest()}" for path, label in setup.own]
    return f"sha256:{sha256(' '.join(parts).encode()).hexdigest()}"
