"""BioC's data model, as the dictionaries of BioC JSON. The XML form is turned into these too."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import Any, NamedTuple

from keras_orthner.documents import Concept, Document, Entity, Passage
from keras_orthner.formats.building import (
    RELATIONS,
    UNTYPED,
    checked_entity,
    citation_meta,
    read_mentions,
    spells,
)
from keras_orthner.formats.identifiers import pubtator_field, read_concepts
from keras_orthner.formats.losses import count_lost
from keras_orthner.formats.source import Notes, Reading

Record = dict[str, Any]
_Spans = list[tuple[int, int]]

# BioC has no place for the white space between passages, so any but plain spaces goes in these.
_BEFORE, _AFTER = "space_before", "space_after"
# Infons are strings. This one lists the keys whose values are other JSON.
_JSON_KEYS = "json_infons"
_LONGEST_GAP = 10_000_000
# The infons in which corpora and tools give ids, each with the label that it implies, if any.
_ID_KEYS = {
    **dict.fromkeys(("identifier", "identifiers", "concept_id", "conceptid", "cui", "mesh"), ""),
    **dict.fromkeys(("ncbi gene", "ncbi gene identifier", "geneid"), "Gene"),
    "ncbi taxonomy": "Species",
    "omim": "Disease",
}
_ID_SCORE = "identifier_score"


class _Piece(NamedTuple):
    """A passage's or a sentence's text: the offset that the file gives it, and its real one."""

    offset: int
    start: int
    text: str


class _Annotation(NamedTuple):
    record: Record
    pieces: list[_Piece]


def to_document(reading: Reading, line: int, record: Record, number: int) -> Document:
    try:
        return _document(reading, line, record, number)
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        fault = (
            f"has no {error}" if isinstance(error, KeyError) else "has a value of the wrong type"
        )
        remedy = "Give each passage an offset and a text, and each annotation its location"
        raise reading.error(line, f"this BioC document {fault}", remedy) from None


def _document(reading: Reading, line: int, record: Record, number: int) -> Document:
    pieces: list[_Piece] = []
    texts: list[str] = []
    passages: list[Passage] = []
    annotations: list[_Annotation] = []
    size = 0
    for passage in record["passages"]:
        infons, sentences = passage.get("infons") or {}, passage.get("sentences") or []
        own: list[_Piece] = []
        for part in sentences if sentences and not passage.get("text") else [passage]:
            offset, text = _whole_number(part["offset"]), part.get("text") or ""
            gap = _gap(reading, line, offset - size, "" if own else infons.get(_BEFORE, ""))
            own.append(_Piece(offset, size + len(gap), text))
            texts += [gap, text]
            size += len(gap) + len(text)
        pieces += own
        passages.append(Passage(own[0].start, size, str(infons.get("type") or "")))
        for part in (passage, *sentences):
            annotations += [_Annotation(item, own) for item in part.get("annotations") or ()]
            reading.notes[RELATIONS] += len(part.get("relations") or ())
    annotations += [_Annotation(item, pieces) for item in record.get("annotations") or ()]
    reading.notes[RELATIONS] += len(record.get("relations") or ())
    meta = _meta(record)
    text = "".join(texts) + meta.pop(_AFTER, "")
    if passages == [Passage(0, len(text))]:
        passages = []
    entities = _entities(reading, line, text, annotations)
    id = record.get("id")
    id = reading.numbered(number) if id in (None, "") else str(id)
    return Document(id, text, entities, tuple(passages), meta=meta)


def _whole_number(value: Any) -> int:
    try:
        return int(value)
    except ValueError:
        raise TypeError from None


def _gap(reading: Reading, line: int, size: int, written: str) -> str:
    if size > _LONGEST_GAP:
        cause = f"a passage starts {size:,} characters after the one before"
        raise reading.error(line, cause, "Correct its offset")
    if size < 0:
        reading.notes["passages moved because their offsets overlap"] += 1
        return " "
    return written if len(written) == size else " " * size


def _meta(record: Record) -> dict[str, Any]:
    meta = dict(record.get("infons") or {})
    try:
        for key in json.loads(meta.pop(_JSON_KEYS, "[]")):
            meta[key] = json.loads(meta[key])
    except ValueError:
        raise TypeError from None
    front = (record["passages"][0].get("infons") or {}) if record["passages"] else {}
    return {**citation_meta(str(front.get("year", "")), front.get("article-id_doi", "")), **meta}


def _entities(
    reading: Reading, line: int, text: str, annotations: list[_Annotation]
) -> tuple[Entity, ...]:
    mentions = []
    for annotation in annotations:
        if (annotation.record.get("infons") or {}).get("CompositeRole") == "IndividualMention":
            reading.notes["parts of composite mentions left out"] += 1
        elif not annotation.record["locations"] or not annotation.pieces:
            reading.notes["annotations with no location left out"] += 1
        else:
            mentions.append(annotation)
    units: list[Callable[[_Annotation], _Spans]] = [_in_characters, _in_bytes]
    if not text.isascii():  # files count in either; try first the one that fits more mentions
        units.sort(key=lambda unit: -sum(_fits(text, unit(item), item) for item in mentions))
    return read_mentions(
        reading,
        mentions,
        lambda mention: _entity(reading, mention.record.get("line", line), text, mention, units),
    )


def _entity(
    reading: Reading,
    line: int,
    text: str,
    annotation: _Annotation,
    units: list[Callable[[_Annotation], _Spans]],
) -> Entity:
    infons = annotation.record.get("infons") or {}
    quoted = annotation.record.get("text") or None
    spans = next(
        (spans for unit in units if _fits(text, spans := unit(annotation), annotation)), None
    )
    if spans is None and quoted:
        spans = next(
            (spans for unit in units if _folded(text, spans := unit(annotation), quoted)), None
        )
        if spans:
            reading.notes["mentions folded to ASCII, read in the document's spelling"] += 1
            quoted = None
    if not infons.get("type"):
        reading.notes[f'annotations with no "type", labelled {UNTYPED}'] += 1
    label, score = str(infons.get("type") or UNTYPED), _score(reading, infons.get("score"))
    spans = spans or _in_characters(annotation)
    concepts = _concepts(reading, infons, label)
    return checked_entity(reading, line, text, spans, label, quoted, score, concepts)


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


def _locations(annotation: _Annotation) -> list[tuple[_Piece, int, int]]:
    """Each location's piece, and its start and end from the beginning of that piece."""
    found = []
    for location in annotation.record["locations"]:
        offset = _whole_number(location["offset"])
        after = bisect_right(annotation.pieces, offset, key=lambda piece: piece.offset)
        piece = annotation.pieces[max(after - 1, 0)]
        start = offset - piece.offset
        found.append((piece, start, start + _whole_number(location["length"])))
    return found


def _in_characters(annotation: _Annotation) -> _Spans:
    return [
        (piece.start + start, piece.start + end) for piece, start, end in _locations(annotation)
    ]


def _in_bytes(annotation: _Annotation) -> _Spans:
    """Empty where an edge lies outside its passage or inside a character."""
    spans = []
    for piece, start, end in _locations(annotation):
        data = piece.text.encode()
        if not 0 <= start < end <= len(data):
            return []
        try:
            first, last = len(data[:start].decode()), len(data[:end].decode())
        except UnicodeDecodeError:
            return []
        spans.append((piece.start + first, piece.start + last))
    return spans


def _fits(text: str, spans: _Spans, annotation: _Annotation) -> bool:
    if not spans or not all(0 <= start < end <= len(text) for start, end in spans):
        return False
    quoted = annotation.record.get("text")
    return not quoted or spells(text, spans, quoted)


def _folded(text: str, spans: _Spans, quoted: str) -> bool:
    """Whether `quoted` is the text with an ASCII character for each one that is not ASCII."""
    found = " ".join(text[start:end] for start, end in spans)
    return len(found) == len(quoted) and all(
        ours == theirs or (theirs.isascii() and not ours.isascii())
        for ours, theirs in zip(found, quoted, strict=True)
    )


def to_record(document: Document, notes: Notes) -> Record:
    count_lost(document, notes, "tokens")
    text = document.text
    passages = _covering_passages(document, notes)
    records: list[Record] = []
    done = 0
    for start, end, kind in passages:
        infons = {"type": kind} if kind else {}
        if text[done:start].strip(" "):
            infons[_BEFORE] = text[done:start]
        records.append(
            {
                "offset": start,
                "infons": infons,
                "text": text[start:end],
                "sentences": [],
                "annotations": [],
                "relations": [],
            }
        )
        done = end
    for number, entity in enumerate(document.entities, start=1):
        start, end = entity.start, entity.end
        after = bisect_right(passages, start, key=lambda passage: passage.start)
        records[max(after - 1, 0)]["annotations"].append(
            {
                "id": str(number),
                "infons": _mention_infons(entity),
                "text": entity.text,
                "locations": [{"offset": start, "length": end - start}],
            }
        )
    infons = _infons(document) | ({_AFTER: text[done:]} if text[done:] else {})
    return {
        "id": document.id,
        "infons": infons,
        "passages": records,
        "annotations": [],
        "relations": [],
    }


def _mention_infons(entity: Entity) -> dict[str, str]:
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


def _infons(document: Document) -> dict[str, str]:
    infons = dict(document.meta)
    if keys := [key for key, value in infons.items() if not isinstance(value, str)]:
        infons |= {key: json.dumps(infons[key]) for key in keys} | {_JSON_KEYS: json.dumps(keys)}
    return infons


def _covering_passages(document: Document, notes: Notes) -> list[Passage]:
    """Passages in order that do not overlap, and leave nothing out but white space."""
    text = document.text
    covering: list[Passage] = []
    done = 0
    for passage in sorted(document.passages):
        if passage.start < done:
            notes["overlapping passages left out"] += 1
            continue
        if text[done : passage.start].strip():
            covering.append(Passage(done, passage.start))
        covering.append(passage)
        done = passage.end
    if text[done:].strip() or not covering:
        covering.append(Passage(done, len(text)))
    return covering
