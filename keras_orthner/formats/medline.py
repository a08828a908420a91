"""MEDLINE, which PubMed saves as "PubMed format": `TI  - title`, with indented continuations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from keras_orthner.documents import Document
from keras_orthner.formats.building import brief, citation_meta, join_passages
from keras_orthner.formats.source import Reading

_FIELD = re.compile(r"\ufeff?([A-Z][A-Z0-9]{1,3}) {0,2}-(?: (.*))?")


def recognise(head: str) -> bool:
    return bool(re.match(r"\s*PMID- *\d", head))


def read(reading: Reading) -> Iterator[Document]:
    fields: dict[str, list[str]] = {}
    values: list[str] = []
    for line, row in reading.lines():
        if not row.strip():
            continue
        match = _FIELD.fullmatch(row)
        if match and (fields or match[1] == "PMID"):
            if match[1] == "PMID" and fields:
                yield _document(fields)
                fields = {}
            values = fields.setdefault(match[1], [])
            values.append((match[2] or "").strip())
        elif fields and row[0] in " \t":
            values[-1] = f"{values[-1]} {row.strip()}".lstrip()
        else:
            remedy = "Start each record with PMID-, and indent the lines that continue a field"
            raise reading.error(line, f"{brief(row)} is not a field of a MEDLINE record", remedy)
    if fields:
        yield _document(fields)


def _document(fields: dict[str, list[str]]) -> Document:
    titles = fields.get("TI") or fields.get("BTI") or fields.get("TT") or []
    parts = [("title", title) for title in titles]
    parts += [("abstract", abstract) for abstract in fields.get("AB", [])]
    identifiers = fields.get("AID", []) + fields.get("LID", [])
    doi = next((value[:-5].strip() for value in identifiers if value.endswith("[doi]")), "")
    return join_passages(fields["PMID"][0], parts, citation_meta(fields.get("DP", [""])[0], doi))
