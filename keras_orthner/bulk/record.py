"""The record of an output folder: which model and options it is for, and who may write to it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from keras_orthner.bulk.job import Job, split_labels
from keras_orthner.errors import FileError
from keras_orthner.formats.files import remove_drafts, write_text
from keras_orthner.formats.registry import WRITABLE

FORMAT_VERSION = 1  # of the record and of the receipts
# Hidden, so that programs which read the folder as a data set pass over it.
_HIDDEN = Path(".orthner")
RECORD = _HIDDEN / "run.json"
RECEIPTS = _HIDDEN / "finished"
_AGENDA = _HIDDEN / "agenda.json"
_LOCK = _HIDDEN / "lock"
_FIRST_PRETRAINED = "sha256:162e0052ac54f0dc1a2a7a41af1594b2a39e90da106e576f8ee9f9cf1a38fb4d"
_TO_FINISH_WITH_IT = (
    "To finish with it, run `git archive --prefix=old-model/ ea30894:keras_orthner/pretrained "
    "| tar -x` in a clone, and give that folder as `--model old-model`. Or give a new --output"
)


@contextmanager
def claim_folder(job: Job, model_digest: str) -> Iterator[None]:
    """Keep other runs out of the folder. Raises if it holds results of another kind."""
    from filelock import FileLock, Timeout

    if job.folder.exists() and not job.folder.is_dir():
        raise FileError(job.folder, None, "this is a file", "Give --output a folder")
    wanted = {"format_version": FORMAT_VERSION, "model": model_digest, "options": _options(job)}
    _is_recorded(job, wanted)  # first without the lock, to leave no trace in a stranger's folder
    (job.folder / _HIDDEN).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(job.folder / _LOCK).acquire(blocking=False)
    except Timeout:
        cause = "another run is writing to this folder"
        raise FileError(job.folder, None, cause, "Wait for it, or give a new --output") from None
    with held:
        remove_drafts(job.folder / _HIDDEN)
        if not _is_recorded(job, wanted):
            if (job.folder / RECEIPTS).exists():
                shutil.rmtree(job.folder / RECEIPTS)
            write_text(job.folder / RECORD, [json.dumps(wanted, indent=2), "\n"])
        (job.folder / RECEIPTS).mkdir(exist_ok=True)
        yield


@contextmanager
def agenda(folder: Path, unfinished: Collection[str]) -> Iterator[set[str]]:
    """The names of the outputs to work on: these, and all that a stopped run set out to make.

    From these a rerun forms the same bundles as that run did, and so writes the same bytes.
    """
    path, names = folder / _AGENDA, set(unfinished)
    with suppress(FileNotFoundError, ValueError):
        names.update(json.loads(path.read_bytes()))
    if unfinished:
        write_text(path, [json.dumps(sorted(names))])
    yield names
    path.unlink(missing_ok=True)


def _options(job: Job) -> dict[str, Any]:
    # Recorded only if given, so that a folder from before these options still matches.
    later = {
        "--link": job.linking and job.linking.digest,
        "--terms": job.terms and job.terms.digest,
        "--sentence": job.extras.sentence,
        "--section": job.extras.section,
        "--meta": list(job.extras.meta),
    }
    return {
        "--to": job.format,
        "--from": job.reading.format,
        "--encoding": job.reading.encoding,
        "--text-column": list(job.reading.text_columns),
        "--id-column": job.reading.id_column,
        "--min-score": job.min_score,
        "--labels": sorted(set(split_labels(job.labels))),
        **{flag: value for flag, value in later.items() if value},
    }


def _is_recorded(job: Job, wanted: dict[str, Any]) -> bool:
    """A record binds only once there are results, so a mistyped option can be corrected."""
    found = _read(job.folder / RECORD)
    if found == wanted:
        return True
    formats = {job.format, found["options"]["--to"]} if found else {job.format}
    results = (
        file for name in formats for file in job.folder.rglob(f"*{WRITABLE[name].suffixes[0]}")
    )
    if (result := next(results, None)) is None:
        return False
    if found is None:
        cause = f"this holds {result.relative_to(job.folder)}, which no run recorded"
        raise FileError(job.folder, None, cause, "Give a new --output")
    if found["model"] == _FIRST_PRETRAINED != wanted["model"]:
        cause = "this holds the results of release 0.1's pretrained model"
        raise FileError(job.folder, None, cause, _TO_FINISH_WITH_IT)
    if found["model"] != wanted["model"]:
        cause = "this holds another model's results"
        raise FileError(job.folder, None, cause, "Use that model, or give a new --output")
    before = found["options"]
    options = wanted["options"]
    if before.get("--link") != options.get("--link"):
        setting = "other vocabularies" if "--link" in options else "--link"
        cause = f"this holds results made with {setting if '--link' in before else 'no --link'}"
        raise FileError(job.folder, None, cause, "Link as that run did, or give a new --output")
    flag = next(
        (flag for flag in options | before if before.get(flag) != options.get(flag)), "--to"
    )
    cause = f"this holds results made with {_setting(flag, before.get(flag), options.get(flag))}"
    raise FileError(job.folder, None, cause, "Use the same options, or give a new --output")


def _setting(flag: str, before: object, now: object) -> str:
    if not before:
        return f"no {flag}"
    if flag == "--terms":
        return "other terms" if now else flag
    return flag if before is True else f"{flag} {json.dumps(before)}"


def _read(path: Path) -> dict[str, Any] | None:
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        record = None
    match record:
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            cause = f"this has format version {version}, and this release reads {FORMAT_VERSION}"
            raise FileError(path, None, cause, "Upgrade keras-orthner")
        case {"format_version": 1, "model": str(), "options": {"--to": str(name)}} if (
            name in WRITABLE
        ):
            return dict(record)
    raise FileError(path, None, "this record is damaged", "Restore it, or give a new --output")
