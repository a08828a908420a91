"""A document as the dictionaries of BioC JSON, from which the XML is written too."""

from __future__ import annotations

from bisect import bisect_right

from keras_orthner.documents import Document, Passage
from keras_orthner.formats.bioc_infons import AFTER, BEFORE, Record, mention_infons, meta_infons
from keras_orthner.formats.losses import count_lost
from keras_orthner.formats.source import Notes


def to_record(document: Document, notes: Notes) -> Record:
    count_lost(document, notes, "tokens")
    text = document.text
    passages = _covering_passages(document, notes)
    records: list[Record] = []
    done = 0
    for start, end, kind in passages:
        infons = {"type": kind} if kind else {}
        if text[done:start].strip(" "):
            infons[BEFORE] = text[done:start]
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
                "infons": mention_infons(entity),
                "text": entity.text,
                "locations": [{"offset": start, "length": end - start}],
            }
        )
    infons = meta_infons(document) | ({AFTER: text[done:]} if text[done:] else {})
    return {
        "id": document.id,
        "infons": infons,
        "passages": records,
        "annotations": [],
        "relations": [],
    }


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
