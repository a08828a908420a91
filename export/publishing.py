"""Adds a version to a base folder that a server may be watching."""

from __future__ import annotations

import errno
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from keras_orthner.backends.session import LoadedExport
from keras_orthner.errors import OrthnerError
from keras_orthner.stored import ANSWERED, versions

PROBE = "BRCA1 mutations cause breast cancer , and aspirin eases gout ."


def publish(base: Path, write: Callable[[Path], object]) -> Path:
    """Let `write` make a folder, check that it answers, and only then give it the next number.

    A server loads any child that is named by a number, however little of it is written.
    """
    if (base / "saved_model.pb").exists():
        raise OrthnerError(f"{base} is one version of a model. Name the folder above it.")
    base.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=base) as drafts:
        draft = Path(drafts, "version")
        write(draft)
        check(draft)
        while True:
            version = base / str(max(versions(base), default=0) + 1)
            try:
                return draft.rename(version)
            except OSError as error:  # another exporter may have taken the number meanwhile
                if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                    raise


def check(folder: Path) -> None:
    with closing(LoadedExport(folder)) as export:
        export.info()
        if export.run("serving_default", {"text": [PROBE]})["status"][0] != ANSWERED:
            raise OrthnerError(f"{folder} loads but does not answer. Train the model again.")
