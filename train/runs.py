"""A run's folder. It is finished once it has metrics.json, and then never changes."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.formats.files import write_text

FORMAT_VERSION = 2
CONFIG, METRICS, CHECKPOINT = "config.json", "metrics.json", "checkpoint"
MODEL, EXPORT, LOGS = "model.keras", "export", "logs"


def is_finished(run: Path) -> bool:
    return (run / METRICS).exists()


def check_free(run: Path, resume: bool) -> None:
    """Refuse, before any work, a folder that training would spoil."""
    if is_finished(run):
        raise OrthnerError(f"{run} holds a finished run. Name another folder with --output.")
    if (run / CHECKPOINT).is_dir() and (run / CONFIG).exists():
        if not resume:
            raise OrthnerError(
                f"{run} holds an unfinished run. Add --resume, or name another --output."
            )
    elif run.exists() and (not run.is_dir() or any(map(_is_foreign, run.iterdir()))):
        raise OrthnerError(f"{run} exists and is no run. Name a new folder with --output.")


def _is_foreign(path: Path) -> bool:
    """A run that was killed at once leaves only a lock."""
    if path.name == CHECKPOINT and path.is_dir():
        return any(child.name != "lock" for child in path.iterdir())
    return not path.name.startswith(".")


@contextmanager
def claim(run: Path, config: Mapping[str, Any], resume: bool) -> Iterator[None]:
    """Hold the folder for one training. A resumed run must have the same `config`."""
    check_free(run, resume)
    (run / CHECKPOINT).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(run / CHECKPOINT / "lock").acquire(timeout=0)
    except Timeout:
        raise OrthnerError(
            f"Another process is training in {run}. Wait for it, or name another --output."
        ) from None
    with lock:
        check_free(run, resume)
        if (run / CONFIG).exists():
            check_same(run, config)
        else:
            write_json(run / CONFIG, config)
        yield
    shutil.rmtree(run / CHECKPOINT)


def check_same(run: Path, config: Mapping[str, Any]) -> None:
    stored, wanted = read_config(run), json.loads(json.dumps(config))
    # The starting point's digest tells vectors apart, wherever they lie.
    free = ("command", "version", *(["vectors"] if "starting_point" in wanted else []))
    free += () if stored.get("data") else ("data",)
    if changed := [key for key in wanted if key not in free and stored.get(key) != wanted[key]]:
        what = (
            "other labels" if changed[0] in ("tasks", "stated_labels") else f"another {changed[0]}"
        )
        raise OrthnerError(
            f"{run} was started with {what}; see {run / CONFIG}. "
            "Repeat the first command, or name another folder with --output."
        )


def read_config(run: Path) -> dict[str, Any]:
    """As today's format would have it."""
    match config := read_json(run / CONFIG):
        case {"format_version": 1, "recipe": {"margin": 0, **recipe}}:
            recipe["vectors_alone"] = False
            added = {"text_rules_version": 1, "tune": "all", "stated_labels": []}
            if config.get("init"):  # its hash covers stand-in mentions, chosen by another rule
                added["data"] = None
            return {**config, **added, "format_version": 2, "recipe": recipe}
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            cause = f"this has format version {version}, and this release reads {FORMAT_VERSION}"
            raise FileError(run / CONFIG, None, cause, "Upgrade keras-orthner")
        case {"text_rules_version": int()}:
            return {"tune": "all", "stated_labels": [], **config}
    raise _damaged(run / CONFIG)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise _damaged(path) from None


def _damaged(path: Path) -> FileError:
    remedy = "Restore it, or start again in another folder with --output"
    return FileError(path, None, "this file is cut short or damaged", remedy)


def write_json(path: Path, value: Mapping[str, Any]) -> None:
    write_text(path, [json.dumps(value, indent=2), "\n"])
