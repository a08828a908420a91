"""A table with a row for each mention, safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator

from keras_orthner.documents import Document
from keras_orthner.formats.losses import count_lost
from keras_orthner.formats.source import Notes

COLUMNS = ("id", "start", "end", "label", "text", "score")
Row = tuple[str, int, int, str, str, float | None]


def rows(documents: Iterable[Document], notes: Notes) -> Iterator[Row]:
    for document in documents:
        count_lost(document, notes, "meta")
        if not document.entities:
            notes["documents with no mentions, and so no rows"] += 1
        for entity in document.entities:
            yield (document.id, *entity)


def render(documents: Iterable[Document], notes: Notes, delimiter: str = ",") -> Iterator[str]:
    yield delimiter.join(COLUMNS) + "\r\n"
    for document in documents:
        lines = io.StringIO()
        # With every string quoted, a spreadsheet that also splits at semicolons starts no cell
        # inside one.
        writer = csv.writer(lines, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        for id, start, end, label, text, score in rows([document], notes):
            id, label, text = (_as_text(value, notes) for value in (id, label, text))
            writer.writerow((id, start, end, label, text, score))
        yield lines.getvalue()


def _as_text(value: str, notes: Notes) -> str:
    value = value.replace("\0", " ")  # Python 3.10's csv cannot write it
    if value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r")):
        notes["cells given a leading ' so that spreadsheets run no formula"] += 1
        return "'" + value
    return value
