"""A mention as JSON."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from keras_orthner.documents import Concept, Entity
from keras_orthner.errors import FileError
from keras_orthner.formats.building import brief, checked_entity
from keras_orthner.formats.json_names import name_and_label
from keras_orthner.formats.source import Reading

_KEYS = {"start", "end", "start_offset", "end_offset", "label", "text", "score", "concepts"}


def to_entity(reading: Reading, line: int, text: str, mention: Any) -> Entity:
    quoted = score = concepts = None
    match mention:
        case {"start": start, "end": end, "label": str(label)} | {
            "start_offset": start,
            "end_offset": end,
            "label": str(label),
        }:
            quoted, score = mention.get("text"), mention.get("score")
            concepts = mention.get("concepts")
            if not mention.keys() <= _KEYS:
                _count_unknown(reading, "mentions", mention, _KEYS)
        case [start, end, str(label)]:
            pass
        case _ if named := name_and_label(mention):
            cause = f"the text does not have {brief(named[0])} as whole words"
            raise reading.error(line, cause, "Correct the name, or give the mention's offsets")
        case _:
            raise _not_a_mention(reading, line, mention)
    if not (
        is_offset(start) and is_offset(end) and isinstance(quoted, str | None) and _is_score(score)
    ):
        raise _not_a_mention(reading, line, mention)
    listed = concepts if isinstance(concepts, list) else [concepts] if concepts else []
    linked = [_concept(reading, line, concept) for concept in listed]
    span = (int(start), int(end))
    return checked_entity(reading, line, text, [span], label, quoted, score, linked)


def _concept(reading: Reading, line: int, concept: Any) -> Concept:
    match concept:
        case str(id) if id:
            return Concept(id)
        case {"id": str(id)} if id:
            name, score = concept.get("name") or "", concept.get("score")
            if isinstance(name, str) and _is_score(score):
                _count_unknown(reading, "concepts", concept, Concept._fields)
                return Concept(id, name, score)
    remedy = 'Write it as {"id": "MESH:D006073", "name": "Gout"}, with any score from 0 to 1'
    raise reading.error(line, f"{brief(concept)} is not a concept", remedy)


def _count_unknown(
    reading: Reading, owners: str, found: dict[str, Any], known: Container[str]
) -> None:
    for key, value in found.items():
        if key not in known and value is not None:
            reading.notes[f"{owners} whose {brief(key)} was left out"] += 1


def _is_score(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and 0 <= value <= 1)


def is_offset(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def _not_a_mention(reading: Reading, line: int, mention: Any) -> FileError:
    remedy = 'Write it as {"start": 0, "end": 4, "label": "Disease"}, with any score from 0 to 1'
    return reading.error(line, f"{brief(mention)} is not a mention", remedy)


def _from_concept(concept: Concept) -> dict[str, Any]:
    record: dict[str, Any] = {"id": concept.id}
    if concept.name:
        record["name"] = concept.name
    if concept.score is not None:
        record["score"] = concept.score
    return record


def from_entity(entity: Entity) -> dict[str, Any]:
    start, end, label, text, score = entity
    record: dict[str, Any] = {"start": start, "end": end, "label": label, "text": text}
    if score is not None:
        record["score"] = score
    if entity.concepts:
        record["concepts"] = list(map(_from_concept, entity.concepts))
    return record
