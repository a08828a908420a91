"""JSON Lines and JSON arrays, whose records have our shape or that of an annotation tool."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.errors import FileError
from keras_orthner.formats import hugging_face, json_values, label_studio, prodigy
from keras_orthner.formats.building import brief
from keras_orthner.formats.json_records import (
    EXAMPLE,
    Record,
    as_array,
    as_lines,
    from_document,
    to_document,
)
from keras_orthner.formats.source import Notes, Reading


def recognise(head: str) -> bool:
    return json_values.recognise(head) and json_values.is_lines(head)


def read(reading: Reading) -> Iterator[Document]:
    return read_values(reading, json_values.values(reading))


def read_values(reading: Reading, values: Iterable[json_values.Value]) -> Iterator[Document]:
    """The documents of records, wherever they were stored."""
    annotated = unannotated = left_out = 0
    for line, number, content in values:
        try:
            record = _in_our_shape(reading, line, content)
            if record is None:
                left_out += 1
                continue
            has_mentions = "entities" in record
            document = to_document(reading, line, number, record)
        except FileError as error:
            reading.reject(error)
            continue
        annotated += has_mentions
        unannotated += not has_mentions
        yield document
    if reading.options.annotated and not annotated and (unannotated or left_out):
        cause = 'no record has "entities"' if unannotated else "no record was accepted by a person"
        raise reading.error(1, cause, "Give a file with annotations")
    if reading.options.annotated and unannotated:
        reading.notes['records with no "entities", read as having no mentions'] += unannotated


def _in_our_shape(reading: Reading, line: int, content: Any) -> Record | None:
    """The record, with "entities" if it is annotated. None if it was counted and left out."""
    match content:
        case {"entities": [{"labels": list()}, *_]}:
            return label_studio.from_minimal(reading, line, content)
        case {"entities": _}:
            return _from_doccano(content, "entities")
        case dict():
            pass
        case str(text):
            return {"text": text}
        case [str(text), {"entities": list()} as annotations]:  # spaCy's training pairs
            return {**annotations, "text": text}
        case _:
            remedy = f"Write each document as an object, such as {EXAMPLE}"
            raise reading.error(line, f"{brief(content)} is not a JSON object", remedy)
    if label_studio.is_task(reading, content):
        return label_studio.from_task(reading, line, content)
    if label_studio.is_minimal(content):
        return label_studio.from_minimal(reading, line, content)
    if prodigy.is_task(content):
        return prodigy.from_task(reading, content)
    if hugging_face.is_sentence(content):
        return hugging_face.from_sentence(reading, line, content)
    for key in ("label", "labels", "ents"):  # a class of the whole text is metadata
        spans = content.get(key)
        if isinstance(spans, list) and all(isinstance(span, list | dict) for span in spans):
            return _from_doccano(content, key)
    return dict(content)


def _from_doccano(record: Record, key: str) -> Record:
    spans = record["entities"] = record.pop(key)
    match spans:
        case [{"start_offset": _}, *_]:
            for span in spans:
                if isinstance(span, dict):
                    span.pop("id", None)  # only its relations refer to it
    return record


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    return as_lines(map(from_document, documents))


def render_array(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    return as_array(map(from_document, documents))
