"""A receipt says that an output is finished, and from which input it was made.

It is written after its output. One that is missing or torn only has that output made again.
"""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from keras_orthner.bulk.job import Outcome, Task
from keras_orthner.bulk.record import RECEIPTS
from keras_orthner.errors import OrthnerError


class Stamp(NamedTuple):
    """What shows, without reading an input, that it has not changed."""

    path: str
    size: int
    modified_ns: int
    changed_ns: int  # unlike the time of modification, no copying program can set it back


class Fingerprint(NamedTuple):
    stamp: Stamp
    sha256: str


def fingerprint(path: Path) -> Fingerprint:
    stamp, digest = _stamp(path), hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return Fingerprint(stamp, digest.hexdigest())


def write_receipt(folder: Path, source: Fingerprint, outcome: Outcome) -> None:
    receipt = {
        "input": source.stamp._asdict(),
        "input_sha256": source.sha256,
        "output_size": (folder / outcome.name).stat().st_size,
        "outcome": asdict(outcome),
    }
    _path(folder, outcome.name).write_bytes(json.dumps(receipt).encode())


def remove_receipt(folder: Path, name: str) -> None:
    _path(folder, name).unlink(missing_ok=True)


def discard_output(folder: Path, name: str) -> None:
    """Remove an output that no longer stands for its input."""
    remove_receipt(folder, name)
    if os.path.isfile(folder / name):  # noqa: PTH113 - Path.is_file raises for too long a name
        (folder / name).unlink()


def finished_outcome(folder: Path, task: Task) -> Outcome | None:
    """The earlier outcome, if the output is still there and the input's content is the same."""
    try:
        receipt: dict[str, Any] = json.loads(_path(folder, task.name).read_bytes())
        before = Fingerprint(Stamp(**receipt["input"]), receipt["input_sha256"])
        outcome = Outcome(**receipt["outcome"])
        if (folder / task.name).stat().st_size != receipt["output_size"]:
            return None
        now = before if _stamp(task.path) == before.stamp else fingerprint(task.path)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if now.sha256 == before.sha256:
        if now != before:  # so that a copied input is read only once
            write_receipt(folder, now, outcome)
        return outcome
    if now.stamp.path != before.stamp.path and Path(before.stamp.path).exists():
        raise OrthnerError(
            f"{task.path} would replace {task.name}, which was made from {before.stamp.path}. "
            "Rename the input, or give a new --output."
        )
    return None


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(os.path.realpath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _path(folder: Path, name: str) -> Path:
    return folder / RECEIPTS / hashlib.sha256(os.fsencode(name)).hexdigest()
