"""A document as a JSON object of our shape, which holds all of it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from keras_orthner.documents import Document, Passage
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.building import RELATIONS, brief, join_passages, read_mentions
from keras_orthner.formats.json_mentions import from_entity, to_entity
from keras_orthner.formats.json_names import with_offsets
from keras_orthner.formats.source import Reading

Record = dict[str, Any]
EXAMPLE = '{"id": "1", "text": "Gout hurts."}'

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def to_document(reading: Reading, line: int, number: int, record: Record) -> Document:
    """Take a record of our shape apart. `number` names it if it has no id."""
    options = reading.options
    mentions = record.pop("entities", None) or []
    id = record.pop(key_of(record, options.id_column or "id"), None)
    if id is None and options.id_column:
        cause = f"there is no {options.id_column!r} among the keys {brief(list(record))}"
        raise reading.error(line, cause, "Name one of them with --id-column")
    if isinstance(id, float) and id.is_integer():  # pandas, for integers with a gap
        id = int(id)
    id = reading.numbered(number) if id is None else str(id)
    parts = [(key, _pop_text(reading, line, record, key)) for key in options.text_columns]
    if len(parts) > 1:
        joined = join_passages(id, parts, {})
        text, passages = joined.text, joined.passages
    else:
        text, passages = parts[0][1] if parts else _pop_text(reading, line, record, "text"), ()
    if not isinstance(mentions, list) and not options.ignore_mentions:
        raise reading.error(line, f'"entities" is {brief(mentions)}', "Write a list of mentions")
    mentions = [] if options.ignore_mentions else with_offsets(text, mentions)
    entities = read_mentions(reading, mentions, partial(to_entity, reading, line, text))
    if not record:
        return Document(id, text, entities, passages)
    if isinstance(record.get("relations"), list) and (relations := record.pop("relations")):
        reading.notes[RELATIONS] += len(relations)
    passages = _pop_passages(record) or passages
    tokens = _pop_tokens(record)
    for key, value in record.items():
        match value:
            case [{"start": int()} | {"start_offset": int()} | [int(), int(), str()], *_]:
                reading.notes[f"records whose spans in {brief(key)} were kept as metadata"] += 1
    meta = record.pop("meta") if isinstance(record.get("meta"), dict) else {}
    try:
        return Document(id, text, entities, passages, tokens, {**record, **meta})
    except OrthnerError as error:
        raise reading.error(line, str(error), "Correct the offsets") from None


def key_of(record: Record, name: str) -> str:
    if name in record:
        return name
    return next((key for key in record if key.casefold() == name.casefold()), name)


def _pop_text(reading: Reading, line: int, record: Record, name: str) -> str:
    key = key_of(record, name)
    if key not in record:
        cause = f"there is no {name!r} among the keys {brief(list(record))}"
        if any(isinstance(value, str) for value in record.values()) and not _wraps(record):
            raise reading.error(line, cause, "Name the text's key with --text-column")
        raise reading.error(line, cause, f"Give a list of objects such as {EXAMPLE}")
    text = record.pop(key)
    if text is None:
        reading.notes["null texts read as empty"] += 1
        return ""
    if not isinstance(text, str):
        raise reading.error(line, f"{key!r} is {brief(text)}", "Write the text as one string")
    return text


def _wraps(record: Record) -> bool:
    """Whether the documents seem to lie a level down, as in {"version": "1", "data": [...]}."""
    lists = (value for value in record.values() if isinstance(value, list) and value)
    return any(
        isinstance(items[0], dict) and "text" in items[0] and "start" not in items[0]
        for items in lists
    )


def _pop_passages(record: Record) -> tuple[Passage, ...]:
    """Another program's "passages", of another shape, stay in the record as metadata."""
    try:
        passages = [Passage(**passage) for passage in record["passages"]]
    except (KeyError, TypeError):
        return ()
    if any(tuple(map(type, passage)) != (int, int, str) for passage in passages):
        return ()
    del record["passages"]
    return tuple(passages)


def _pop_tokens(record: Record) -> tuple[tuple[int, int], ...]:
    """Another program's "tokens", such as a list of words, stay in the record as metadata."""
    try:
        tokens = [(start, end) for start, end in record["tokens"]]
    except (KeyError, TypeError, ValueError):
        return ()
    if any(type(start) is not int or type(end) is not int for start, end in tokens):
        return ()
    del record["tokens"]
    return tuple(tokens)


def from_document(document: Document) -> Record:
    record: Record = {
        "id": document.id,
        "text": document.text,
        "entities": [from_entity(entity) for entity in document.entities],
    }
    if document.passages:
        record["passages"] = [
            {"start": start, "end": end, "type": kind} for start, end, kind in document.passages
        ]
    if document.tokens:
        record["tokens"] = document.tokens
    if document.meta:
        record["meta"] = dict(document.meta)
    return record


def as_lines(records: Iterable[Record]) -> Iterator[str]:
    return (_one_line(record) + "\n" for record in records)


def as_array(records: Iterable[Record]) -> Iterator[str]:
    yield "["
    separator = "\n"
    for record in records:
        yield separator + _one_line(record)
        separator = ",\n"
    yield "\n]\n"


def _one_line(record: Record) -> str:
    row = _encode(record)
    if not row.isascii():  # JSON allows these raw, but some programs split lines at them
        for character in "\x85\u2028\u2029":
            row = row.replace(character, f"\\u{ord(character):04x}")
    return row
