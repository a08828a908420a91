"""Where the vocabularies' tables and their indexes lie, and indexing on first use."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path

import numpy as np

from keras_orthner.errors import FileError
from keras_orthner.formats.files import whole_folder
from keras_orthner.linking.arrays import Arrays
from keras_orthner.linking.index import FORMAT, build_index
from keras_orthner.linking.learnt import Learnt
from keras_orthner.linking.tables import VOCABULARIES, read_successors, read_vocabulary, table_path

VARIABLE = "ORTHNER_VOCABULARIES"
_TAIL_BYTES = 1 << 12


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("keras-orthner")


def installed_folder() -> Path:
    return cache_folder() / "vocabularies"


def named_folder() -> Path | None:
    named = os.environ.get(VARIABLE)
    return Path(named).expanduser().resolve() if named else None


def find_tables(named: Path | None) -> dict[str, Path]:
    """The table of each label that has one, in the named folder or else in the cache."""
    folder = named or installed_folder()
    paths = {label: table_path(folder, name) for label, name in VOCABULARIES.items()}
    tables = {label: path for label, path in paths.items() if path.is_file()}
    if named and not tables:
        cause = "there is no vocabulary here, such as disease.tsv.gz"
        raise FileError(folder, None, cause, f"Point {VARIABLE} at their folder, or unset it")
    return tables


def stamp(table: Path) -> str:
    """Tells tables apart without reading them: gzip ends with a checksum of its content."""
    with table.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _TAIL_BYTES, 0))
        return sha256(b"%d " % size + file.read()).hexdigest()[:16]


def index_folder(label: str, table: Path, learnt: Learnt) -> Path:
    """Named after all that goes into the index, so that a stale one is never opened."""
    xrefs = table_path(table.parent, "xrefs")
    parts = f"{FORMAT} {learnt.digest(label)} {stamp(xrefs) if xrefs.is_file() else ''}"
    name = f"{VOCABULARIES[label]}-{stamp(table)}-{sha256(parts.encode()).hexdigest()[:16]}"
    return cache_folder() / "indexes" / name


def open_index(label: str, table: Path, learnt: Learnt, say: Callable[[str], None]) -> Arrays:
    """Map the table's index into memory, building it first if need be."""
    folder = index_folder(label, table, learnt)
    if not folder.is_dir():
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{VOCABULARIES[label]}.lock"):
            if not folder.is_dir():  # another process may have held the lock
                say(f"Indexing the {VOCABULARIES[label]} vocabulary, which is done once.")
                rows = read_vocabulary(table, VOCABULARIES[label])
                successors = read_successors(table.parent)
                _write(folder, build_index(label, rows, learnt.counts(label), successors))
                for stale in folder.parent.glob(f"{folder.name.rpartition('-')[0]}-*"):
                    if stale != folder:
                        shutil.rmtree(stale, ignore_errors=True)
    return _read(folder)


def _write(folder: Path, index: Mapping[str, np.ndarray]) -> None:
    with whole_folder(folder) as draft:
        for name, array in index.items():
            np.save(draft / f"{name}.npy", array, allow_pickle=False)
        (draft / "arrays.txt").write_text("\n".join(index), encoding="utf-8")


def _read(folder: Path) -> Arrays:
    try:
        names = (folder / "arrays.txt").read_text(encoding="utf-8").split()
        # As plain arrays, since slicing a memmap runs Python code.
        return {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names}
    except (ValueError, EOFError, FileNotFoundError):
        remedy = "Delete this folder, and it will be built again"
        raise FileError(folder, None, "this index is damaged", remedy) from None
