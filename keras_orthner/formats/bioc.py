"""A document from BioC's data model: the dictionaries of BioC JSON, or those made of its XML."""

from __future__ import annotations

from keras_orthner.documents import Document, Passage
from keras_orthner.formats.bioc_infons import AFTER, BEFORE, Record, read_meta, white_space
from keras_orthner.formats.bioc_mentions import (
    Annotation,
    Piece,
    to_entities,
    well_formed,
    whole_number,
)
from keras_orthner.formats.building import RELATIONS, citation_meta
from keras_orthner.formats.source import Reading

_MOST_PADDING = 10_000_000  # characters between a document's passages, in all


def to_document(reading: Reading, line: int, record: Record, number: int) -> Document:
    with well_formed(reading, line, "document", "Give each passage an offset and a text"):
        return _document(reading, line, record, number)


def _document(reading: Reading, line: int, record: Record, number: int) -> Document:
    pieces: list[Piece] = []
    texts: list[str] = []
    passages: list[Passage] = []
    holders: list[tuple[Record, list[Piece]]] = []  # all that may have annotations
    size = padding = 0
    for passage in record["passages"]:
        infons, sentences = passage.get("infons") or {}, passage.get("sentences") or []
        own: list[Piece] = []
        for part in sentences if sentences and not passage.get("text") else [passage]:
            offset, text = whole_number(part["offset"]), part.get("text") or ""
            padding += max(offset - size, 0)
            if padding > _MOST_PADDING:
                cause = f"a passage's offset leaves {padding:,} characters with no text"
                raise reading.error(line, cause, "Correct its offset")
            gap = _gap(reading, offset - size, "" if own else white_space(infons.get(BEFORE)))
            own.append(Piece(offset, size + len(gap), text))
            texts += [gap, text]
            size += len(gap) + len(text)
        pieces += own
        passages.append(Passage(own[0].start, size, str(infons.get("type") or "")))
        holders += [(part, own) for part in (passage, *sentences)]
    holders.append((record, pieces))
    infons = record.get("infons") or {}
    text = "".join(texts) + white_space(infons.get(AFTER))
    if passages == [Passage(0, len(text))]:
        passages = []
    annotations: list[Annotation] = []
    if not reading.options.ignore_mentions:
        for holder, own in holders:
            annotations += [Annotation(item, own) for item in holder.get("annotations") or ()]
            reading.notes[RELATIONS] += len(holder.get("relations") or ())
    entities = to_entities(reading, line, text, annotations)
    id, citation = _citation(record)
    meta = citation | read_meta(infons)
    return Document(id or reading.numbered(number), text, entities, tuple(passages), meta=meta)


def _gap(reading: Reading, size: int, written: str) -> str:
    if size < 0:
        reading.notes["passages moved because their offsets overlap"] += 1
        return " "
    return written if len(written) == size else " " * size


def _citation(record: Record) -> tuple[str, dict[str, object]]:
    """The id, and what the first passage says of the article.

    A full text comes under its PMC number, which as a bare number is another paper's PMID.
    """
    front = (record["passages"][0].get("infons") or {}) if record["passages"] else {}
    meta = citation_meta(str(front.get("year", "")), front.get("article-id_doi", ""))
    id = "" if record.get("id") is None else str(record["id"])
    pmid = str(record.get("pmid") or front.get("article-id_pmid") or "")
    pmc = str(record.get("pmcid") or front.get("article-id_pmc") or "").removeprefix("PMC")
    if pmc and id.removeprefix("PMC") in (pmc, ""):
        meta["pmcid"] = f"PMC{pmc}"
        return pmid or f"PMC{pmc}", meta
    return str(record.get("pmid") or id or pmid), meta
