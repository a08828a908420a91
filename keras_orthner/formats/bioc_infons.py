"""BioC's infons, in and out: a document's metadata, and a mention's score and concepts."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

from keras_orthner.documents import Concept, Document, Entity
from keras_orthner.formats.identifiers import pubtator_field, read_concepts
from keras_orthner.formats.source import Reading

Record = dict[str, Any]

DEEPEST = 100  # levels of JSON
# BioC has no place for the white space between passages, so any but plain spaces goes in these.
BEFORE, AFTER = "space_before", "space_after"
# Infons are strings. This one lists the keys whose values are other JSON.
_JSON_KEYS = "json_infons"
# Metadata with the name of one of ours is written with one more underscore before it.
_RESERVED = re.compile(f"_*(?:{AFTER}|{_JSON_KEYS})")
# The infons in which corpora and tools give ids, each with the label that it implies, if any.
_ID_KEYS = {
    **dict.fromkeys(("identifier", "identifiers", "concept_id", "conceptid", "cui", "mesh"), ""),
    **dict.fromkeys(("ncbi gene", "ncbi gene identifier", "geneid"), "Gene"),
    "ncbi taxonomy": "Species",
    "omim": "Disease",
}
_ID_SCORE = "identifier_score"
_READ_OF_A_MENTION = {"type", "score", "name", "compositerole", _ID_SCORE, *_ID_KEYS}


def white_space(value: object) -> str:
    """The value of BEFORE or AFTER. Another program's infon of that name must not become text."""
    return value if isinstance(value, str) and value.isspace() else ""


def read_meta(infons: Record) -> Record:
    meta = dict(infons)
    if white_space(meta.get(AFTER)):
        del meta[AFTER]
    keys = _parsed(meta.get(_JSON_KEYS))
    if isinstance(keys, list) and all(isinstance(key, str) and key in meta for key in keys):
        meta |= {key: _parsed(infons[key]) for key in set(keys)}
        del meta[_JSON_KEYS]
    return {
        key.removeprefix("_") if _RESERVED.fullmatch(key) else key: value
        for key, value in meta.items()
    }


def _parsed(written: Any) -> Any:
    """The JSON in a string. What is not JSON, or could not be written again, stays as it is."""
    with suppress(TypeError, ValueError, RecursionError):
        value = json.loads(written)
        json.dumps(value, ensure_ascii=False).encode()  # which refuses a lone surrogate
        if not _is_deeper(value, DEEPEST):
            return value
    return written


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(item, levels - 1) for item in items)


def meta_infons(document: Document) -> dict[str, str]:
    infons = {
        f"_{key}" if _RESERVED.fullmatch(str(key)) else key: value
        for key, value in document.meta.items()
    }
    if keys := [key for key, value in infons.items() if not isinstance(value, str)]:
        infons |= {key: json.dumps(infons[key]) for key in keys} | {_JSON_KEYS: json.dumps(keys)}
    return infons


def read_details(
    reading: Reading, infons: Record, label: str
) -> tuple[float | None, list[Concept]]:
    """A mention's score and concepts."""
    if not _READ_OF_A_MENTION.issuperset(map(str.lower, infons)):
        reading.notes["mentions whose other infons were left out"] += 1
    return _score(reading, infons.get("score")), _concepts(reading, infons, label)


def _concepts(reading: Reading, infons: Record, label: str) -> list[Concept]:
    found: dict[str, Concept] = {}
    for key, value in infons.items():
        if (implied := _ID_KEYS.get(key.lower())) is not None:
            field = ";".join(map(str, value)) if isinstance(value, list) else str(value)
            name = "" if found else str(infons.get("name") or "")
            if name and field.rpartition(":")[2] == name:  # PubTator3 repeats an id with no name
                name = ""
            for concept in read_concepts(field, implied or label, name):
                found.setdefault(concept.id, concept)
    scores = str(infons.get(_ID_SCORE) or "").split("|")
    if not any(scores) or len(scores) != len(found):
        return list(found.values())
    return [
        concept._replace(score=_score(reading, score or None))
        for concept, score in zip(found.values(), scores, strict=True)
    ]


def _score(reading: Reading, value: Any) -> float | None:
    if value is None:
        return None
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    reading.notes["scores that are not from 0 to 1 left out"] += 1
    return None


def mention_infons(entity: Entity) -> dict[str, str]:
    infons = {"type": entity.label}
    if entity.score is not None:
        infons["score"] = str(entity.score)
    if concepts := entity.concepts:
        infons["identifier"] = pubtator_field(concepts, entity.label)
        names = [concept.name for concept in concepts]
        scores = ["" if concept.score is None else str(concept.score) for concept in concepts]
        for key, values in (("name", names), (_ID_SCORE, scores)):
            if any(values):
                infons[key] = "|".join(values)
    return infons
