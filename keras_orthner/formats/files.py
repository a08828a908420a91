"""Output that appears whole or not at all."""

from __future__ import annotations

import gzip
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from keras_orthner.errors import FileError

_DRAFT = re.compile(r"\..*\.[0-9a-f]{8}\.part", re.DOTALL)


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a hidden file that takes the path's place once the block has succeeded."""
    path = Path(path)
    if path.is_dir():
        raise FileError(path, None, "this is a folder", "Give the name of a file to write")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    # Replacing needs only the folder's permission, and root has every permission.
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise FileError(
            path, None, "this file is read-only", "Make it writable, or write elsewhere"
        )
    with _draft(path) as draft, draft.open("xb") as file:
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Make a hidden folder that takes the path's place once the block has succeeded."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise FileError(path, None, "this exists and is not an empty folder", "Give a new folder")
    if path.resolve() == Path.cwd():  # replacing it would strand the shell in a deleted folder
        raise FileError(path, None, "this is the current folder", "Give a new folder")
    with _draft(path) as draft:
        draft.mkdir()
        yield draft


def write_text(path: str | os.PathLike[str], pieces: Iterable[str]) -> None:
    """Write UTF-8, whole or not at all, and compressed if the path ends with `.gz`."""
    with whole_file(path) as file:
        if Path(path).suffix.lower() == ".gz":
            # With no name or time in the header, equal text gives equal bytes.
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
                packed.writelines(map(str.encode, pieces))
        else:
            file.writelines(map(str.encode, pieces))


def remove_drafts(folder: Path) -> None:
    """Remove the hidden files that killed writers left in a folder."""
    for draft in folder.glob(".*.part"):
        if _DRAFT.fullmatch(draft.name) and draft.is_file():
            draft.unlink(missing_ok=True)


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    target = path.resolve()  # write through a link, not over it
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        if error.filename is None or str(error.filename).startswith(str(draft)):
            error.filename = str(path)  # the user never named the draft
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()
