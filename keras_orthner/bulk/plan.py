"""From inputs to tasks, and from tasks to the bundles that workers take."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from keras_orthner.bulk.job import Job, Task
from keras_orthner.bulk.record import RECORD
from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.formats.discovery import find_sources
from keras_orthner.formats.names import stem_of
from keras_orthner.formats.registry import WRITABLE
from keras_orthner.formats.source import Notes, Source

BUNDLE_BYTES = 4_000_000  # of input: several seconds of work
_COST_OF_A_FILE = 1_000  # in bytes of input, so that empty files do not pile up in one bundle


def plan_tasks(paths: Sequence[str], job: Job, notes: Notes) -> list[Task]:
    """A task for each input. Raises if two would get one output, or if one lies among them."""
    for path in paths or ["-"]:
        if path == "-" or (Path(path).exists() and not _is_file_or_folder(Path(path))):
            raise OrthnerError(
                "Standard input and pipes cannot be tagged into a folder. "
                "Name the files, or give --output a file's name."
            )
        if _lies_in(Path(path), job.folder):
            raise FileError(path, None, "this input is in the output folder", "Give a new --output")
    sources = find_sources(paths, job.reading, notes)
    suffix = WRITABLE[job.format].suffixes[0]
    tasks = [_task(source, suffix) for source in sources]
    if (job.folder / RECORD).exists():  # as in `orthner tag . --output tagged`, run again
        tasks = [task for task in tasks if not _lies_in(task.path, job.folder)]
    _refuse_clashes(tasks)
    return tasks


def bundle(tasks: Sequence[Task]) -> list[list[Task]]:
    """Group small files. The largest go first, so that the workers end together.

    The groups must not depend on the cores: a score's last digit depends on its request.
    """
    bundles: list[list[Task]] = []
    filled = BUNDLE_BYTES
    for task in sorted(tasks, key=lambda task: -task.size):
        if filled >= BUNDLE_BYTES:
            bundles.append([])
            filled = 0
        bundles[-1].append(task)
        filled += task.size + _COST_OF_A_FILE
    return bundles


def _is_file_or_folder(path: Path) -> bool:
    return path.is_file() or path.is_dir()


def _lies_in(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(folder)


def _task(source: Source, suffix: str) -> Task:
    assert source.path
    path = source.path.absolute()  # a worker has its own current folder
    size = path.stat().st_size if path.is_file() else 0  # a broken link fails later, and alone
    return Task(replace(source, path=path), size, stem_of(source.relative) + suffix)


def _refuse_clashes(tasks: Sequence[Task]) -> None:
    spelt = str.casefold if sys.platform in ("darwin", "win32") else str
    owners: dict[str, Task] = {}
    for task in tasks:
        other = owners.setdefault(spelt(task.name), task)
        if other is not task:
            raise _clash(other, task)
    for task in tasks:  # one's output may also be a folder on the way to another's
        for folder in PurePosixPath(spelt(task.name)).parents:
            if str(folder) in owners:
                raise _clash(owners[str(folder)], task)


def _clash(first: Task, second: Task) -> OrthnerError:
    return OrthnerError(
        f"{first.path} and {second.path} would both be written to {first.name}. "
        "Rename one, or tag them into different folders."
    )
