"""MEDLINE, which PubMed saves as "PubMed format": `TI  - title`, with indented continuations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest

from keras_orthner.documents import Document
from keras_orthner.formats.building import (
    OTHER_LANGUAGES,
    brief,
    citation_meta,
    is_english,
    join_passages,
    title_of,
)
from keras_orthner.formats.source import Notes, Reading

_FIELD = re.compile(r"\ufeff?([A-Z][A-Z0-9]{1,3}) {0,2}-(?: (.*))?")


def recognise(head: str) -> bool:
    return bool(re.match(r"\s*PMID- *\d", head))


def read(reading: Reading) -> Iterator[Document]:
    record: list[tuple[str, list[str]]] = []  # each field's tag and lines
    for line, row in reading.lines():
        if not row.strip():
            continue
        match = _FIELD.fullmatch(row)
        if match and (record or match[1] == "PMID"):
            if match[1] == "PMID" and record:
                yield _document(reading, record)
                record = []
            record.append((match[1], [(match[2] or "").strip()]))
        elif record and row[0] in " \t":
            record[-1][1].append(row.strip())
        else:
            remedy = "Start each record with PMID-, and indent the lines that continue a field"
            raise reading.error(line, f"{brief(row)} is not a field of a MEDLINE record", remedy)
    if record:
        yield _document(reading, record)


def _document(reading: Reading, record: list[tuple[str, list[str]]]) -> Document:
    fields: dict[str, list[str]] = {}
    for tag, lines in record:
        fields.setdefault(tag, []).append(" ".join(lines).lstrip())
    titles = fields.get("TI") or fields.get("BTI") or [""]
    parts = [("title", title_of(title, " ".join(fields.get("TT", [])))) for title in titles]
    abstracts = list(filter(None, fields.get("AB", []))) or _other_abstract(fields, reading.notes)
    parts += [("abstract", abstract) for abstract in abstracts]
    identifiers = fields.get("AID", []) + fields.get("LID", [])
    doi = next((value[:-5].strip() for value in identifiers if value.endswith("[doi]")), "")
    return join_passages(fields["PMID"][0], parts, citation_meta(fields.get("DP", [""])[0], doi))


def _other_abstract(fields: dict[str, list[str]], notes: Notes) -> list[str]:
    """The first English abstract that someone other than the authors supplied."""
    others = fields.get("OAB", [])
    for abstract, language in zip_longest(others, fields.get("OABL", []), fillvalue=""):
        if abstract and is_english(language):
            return [abstract]
    if others:
        notes[OTHER_LANGUAGES] += len(others)
    return []
