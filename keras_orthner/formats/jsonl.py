"""JSON Lines: ours, which holds all of a Document, and doccano's."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from keras_orthner.documents import Concept, Document, Entity, Passage
from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.formats.building import RELATIONS, brief, checked_entity, join_passages
from keras_orthner.formats.source import Notes, Reading

_decode = json.JSONDecoder(parse_constant=lambda _: None).decode  # NaN is a missing value
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ONE_OBJECT = 'Write one object on each line, such as {"id": "1", "text": "Gout hurts."}'


def recognise(head: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', head))


def read(reading: Reading) -> Iterator[Document]:
    annotated = unannotated = 0
    for line, row in reading.pieces():
        if row.isspace():
            continue
        try:
            record = _parse(reading, line, row)
            mentions = _pop_mentions(record)
            document = _document(reading, line, record, mentions or [])
        except FileError as error:
            reading.reject(error)
            continue
        annotated += mentions is not None
        unannotated += mentions is None
        yield document
    if reading.options.annotated and unannotated:
        if not annotated:
            raise reading.error(1, 'no record has "entities"', "Give a file with annotations")
        reading.notes['records with no "entities", read as having no mentions'] += unannotated


def _parse(reading: Reading, line: int, row: str) -> dict[str, Any]:
    try:
        record = _decode(row.lstrip("\ufeff"))  # joined files keep their byte-order marks
        if _ESCAPED_SURROGATE.search(row):
            _encode(record).encode()
    except json.JSONDecodeError as error:
        cause = f"this is not JSON ({error.msg.removesuffix(' at')} at column {error.pos + 1})"
        raise reading.error(line, cause, _ONE_OBJECT) from None
    except UnicodeEncodeError:
        cause = "a string holds half of a surrogate pair"
        raise reading.error(line, cause, "Restore the character that was cut") from None
    except (RecursionError, ValueError):
        raise reading.error(line, "a value is too deep or too long", _ONE_OBJECT) from None
    if not isinstance(record, dict):
        raise reading.error(line, f"{brief(record)} is not a JSON object", _ONE_OBJECT)
    return record


def _pop_mentions(record: dict[str, Any]) -> Any:
    if "entities" in record:
        return record.pop("entities") or []
    for key in ("label", "labels"):  # doccano's spans; a class of the whole text is metadata
        spans = record.get(key)
        if isinstance(spans, list) and all(isinstance(span, list | dict) for span in spans):
            return record.pop(key)
    return None


def _document(reading: Reading, line: int, record: dict[str, Any], mentions: Any) -> Document:
    options = reading.options
    id = record.pop(_key(record, options.id_column or "id"), None)
    if id is None and options.id_column:
        raise reading.error(line, f"there is no {options.id_column!r}", "Check --id-column")
    id = reading.numbered(line) if id is None else str(id)
    parts = [(key, _pop_text(reading, line, record, key)) for key in options.text_columns]
    if len(parts) > 1:
        joined = join_passages(id, parts, {})
        text, passages = joined.text, joined.passages
    else:
        text, passages = parts[0][1] if parts else _pop_text(reading, line, record, "text"), ()
    if not isinstance(mentions, list):
        raise reading.error(line, f'"entities" is {brief(mentions)}', "Write a list of mentions")
    entities = tuple(_entity(reading, line, text, mention) for mention in mentions)
    if not record:
        return Document(id, text, entities, passages)
    if isinstance(record.get("relations"), list) and (relations := record.pop("relations")):
        reading.notes[RELATIONS] += len(relations)
    passages = _pop_passages(record) or passages
    tokens = _pop_tokens(record)
    meta = record.pop("meta") if isinstance(record.get("meta"), dict) else {}
    try:
        return Document(id, text, entities, passages, tokens, {**record, **meta})
    except OrthnerError as error:
        raise reading.error(line, str(error), "Correct the offsets") from None


def _key(record: dict[str, Any], name: str) -> str:
    if name in record:
        return name
    return next((key for key in record if key.casefold() == name.casefold()), name)


def _pop_text(reading: Reading, line: int, record: dict[str, Any], name: str) -> str:
    key = _key(record, name)
    if key not in record:
        cause = f"there is no {name!r} among the keys {brief(list(record))}"
        raise reading.error(line, cause, "Name the text's key with --text-column")
    text = record.pop(key)
    if text is None:
        reading.notes["null texts read as empty"] += 1
        return ""
    if not isinstance(text, str):
        raise reading.error(line, f"{key!r} is {brief(text)}", "Write the text as one string")
    return text


def _entity(reading: Reading, line: int, text: str, mention: Any) -> Entity:
    quoted = score = concepts = None
    match mention:
        case {"start": start, "end": end, "label": str(label)} | {
            "start_offset": start,
            "end_offset": end,
            "label": str(label),
        }:
            quoted, score = mention.get("text"), mention.get("score")
            concepts = mention.get("concepts")
        case [start, end, str(label)]:
            pass
        case _:
            raise _not_a_mention(reading, line, mention)
    if not (
        _is_offset(start)
        and _is_offset(end)
        and isinstance(quoted, str | None)
        and _is_score(score)
    ):
        raise _not_a_mention(reading, line, mention)
    entity = checked_entity(reading, line, text, [(int(start), int(end))], label, quoted, score)
    if not concepts:
        return entity
    listed = concepts if isinstance(concepts, list) else [concepts]
    return entity._replace(concepts=[_concept(reading, line, concept) for concept in listed])


def _concept(reading: Reading, line: int, concept: Any) -> Concept:
    match concept:
        case str(id) if id:
            return Concept(id)
        case {"id": str(id)} if id:
            name, score = concept.get("name") or "", concept.get("score")
            if isinstance(name, str) and _is_score(score):
                return Concept(id, name, score)
    remedy = 'Write it as {"id": "MESH:D006073", "name": "Gout"}, with any score from 0 to 1'
    raise reading.error(line, f"{brief(concept)} is not a concept", remedy)


def _is_score(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and 0 <= value <= 1)


def _is_offset(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def _not_a_mention(reading: Reading, line: int, mention: Any) -> FileError:
    remedy = 'Write it as {"start": 0, "end": 4, "label": "Disease"}, with any score from 0 to 1'
    return reading.error(line, f"{brief(mention)} is not a mention", remedy)


def _pop_passages(record: dict[str, Any]) -> tuple[Passage, ...]:
    """Another program's "passages", of another shape, stay in the record as metadata."""
    try:
        passages = [Passage(**passage) for passage in record["passages"]]
    except (KeyError, TypeError):
        return ()
    if any(tuple(map(type, passage)) != (int, int, str) for passage in passages):
        return ()
    del record["passages"]
    return tuple(passages)


def _pop_tokens(record: dict[str, Any]) -> tuple[tuple[int, int], ...]:
    """Another program's "tokens", such as a list of words, stay in the record as metadata."""
    try:
        tokens = [(start, end) for start, end in record["tokens"]]
    except (KeyError, TypeError, ValueError):
        return ()
    if any(type(start) is not int or type(end) is not int for start, end in tokens):
        return ()
    del record["tokens"]
    return tuple(tokens)


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    for document in documents:
        record: dict[str, Any] = {
            "id": document.id,
            "text": document.text,
            "entities": [_mention_record(entity) for entity in document.entities],
        }
        if document.passages:
            record["passages"] = [
                {"start": start, "end": end, "type": kind} for start, end, kind in document.passages
            ]
        if document.tokens:
            record["tokens"] = document.tokens
        if document.meta:
            record["meta"] = dict(document.meta)
        row = _encode(record)
        if not row.isascii():  # JSON allows these raw, but some programs split lines at them
            for character in "\x85\u2028\u2029":
                row = row.replace(character, f"\\u{ord(character):04x}")
        yield row + "\n"


def _mention_record(entity: Entity) -> dict[str, Any]:
    start, end, label, text, score = entity
    record: dict[str, Any] = {"start": start, "end": end, "label": label, "text": text}
    if score is not None:
        record["score"] = score
    if entity.concepts:
        record["concepts"] = [
            {key: value for key, value in concept._asdict().items() if value not in ("", None)}
            for concept in entity.concepts
        ]
    return record
