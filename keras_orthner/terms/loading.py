"""From files to a matcher. The index of a long list is kept in the user's cache."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from os import PathLike
from pathlib import Path

import numpy as np

from keras_orthner.errors import FileError
from keras_orthner.formats.files import whole_file
from keras_orthner.terms.index import FORMAT, Index, build_index
from keras_orthner.terms.lists import ListFile, open_list, read_terms
from keras_orthner.terms.matcher import Terms
from keras_orthner.terms.words import characters

_BYTES_WORTH_CACHING = 200_000
_BYTES_WORTH_A_NOTE = 5_000_000
_INDEXES_KEPT = 8


def load_terms(paths: Iterable[str | PathLike[str]], say: Callable[[str], object]) -> Terms | None:
    """None if there are no files."""
    if isinstance(paths, str | PathLike):
        raise TypeError("Give a list of files, such as terms=[path].")
    files = list(map(open_list, paths))
    if not files:
        return None
    if (size := sum(len(file.content) for file in files)) < _BYTES_WORTH_CACHING:
        return Terms(_built(files))
    path = _cache_path(files)
    if not (index := _cached(path)):
        if size >= _BYTES_WORTH_A_NOTE:
            say("Indexing the terms, which is done once.")
        index = _built(files)
        with suppress(OSError, FileError):  # a cache that cannot be written only costs time
            _keep(index, path)
    return Terms(index)


def _built(files: Sequence[ListFile]) -> Index:
    return build_index(term for file in files for term in read_terms(file))


def _cache_path(files: Sequence[ListFile]) -> Path:
    from platformdirs import user_cache_path

    digest = sha256(f"{FORMAT} {characters().version}".encode())
    for file in files:
        digest.update(sha256(file.content).digest())
    return user_cache_path("keras-orthner") / "terms" / f"{digest.hexdigest()[:32]}.npz"


def _cached(path: Path) -> Index | None:
    """A damaged one fails the zip's checksums, and is built again."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            index = Index(*(stored[name] for name in Index._fields))
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        return None
    with suppress(OSError):
        path.touch()
    return index


def _keep(index: Index, path: Path) -> None:
    with whole_file(path) as file:
        np.savez(file, **index._asdict())
    by_last_use = sorted(path.parent.glob("*.npz"), key=lambda other: other.stat().st_mtime)
    for unused in by_last_use[:-_INDEXES_KEPT]:
        unused.unlink()
