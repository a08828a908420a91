"""Prodigy's tasks: a text, its `spans`, and the annotator's `answer`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.formats.json_records import Record, as_lines, from_document
from keras_orthner.formats.source import Notes, Reading

_REFUSALS = ("reject", "ignore")
_BOOKKEEPING = ("token_start", "token_end", "answer", "source", "input_hash")


def is_task(record: Record) -> bool:
    match record.get("spans"):
        case [] | [{"start": _, "end": _}, *_]:
            return True
    return record.get("answer") in ("accept", *_REFUSALS)


def from_task(reading: Reading, task: Record) -> Record | None:
    if task.pop("answer", None) in _REFUSALS:
        reading.notes["rejected and ignored Prodigy tasks left out"] += 1
        return None
    spans = task.pop("spans", None) or []
    task["entities"] = list(_accepted(reading, spans)) if isinstance(spans, list) else spans
    with suppress(KeyError, TypeError):
        task["tokens"] = [[token["start"], token["end"]] for token in task["tokens"]]
    return task


def _accepted(reading: Reading, spans: list[Any]) -> Iterator[Any]:
    for span in spans:
        if not isinstance(span, dict):
            yield span
        elif span.get("answer") in _REFUSALS:
            reading.notes["rejected and ignored Prodigy spans left out"] += 1
        else:
            yield {key: value for key, value in span.items() if key not in _BOOKKEEPING}


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    return as_lines(_task(document, notes) for document in documents)


def _task(document: Document, notes: Notes) -> Record:
    """Prodigy hands back the keys that it does not know, so ids and passages survive."""
    task = from_document(document)
    task["spans"] = task.pop("entities")
    if task.pop("tokens", None):  # it would take them for its own, which have another shape
        notes["documents whose tokens the output format cannot hold"] += 1
    return task
