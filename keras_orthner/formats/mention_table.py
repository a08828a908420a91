"""A table with a row for each mention, safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator

from keras_orthner.documents import Document, Entity
from keras_orthner.formats.losses import count_lost
from keras_orthner.formats.source import Notes

COLUMNS = ("id", "start", "end", "label", "text", "score")
Row = tuple[str | int | float | None, ...]


def header(concept_columns: bool) -> tuple[str, ...]:
    return (*COLUMNS, "concept_id", "concept_name") if concept_columns else COLUMNS


def rows(documents: Iterable[Document], notes: Notes, concept_columns: bool) -> Iterator[Row]:
    for document in documents:
        count_lost(document, notes, "meta")
        if not concept_columns:
            count_lost(document, notes, "concepts")
        if not document.entities:
            notes["documents with no mentions, and so no rows"] += 1
        for entity in document.entities:
            yield (document.id, *entity, *(_concept_cells(entity) if concept_columns else ()))


def _concept_cells(entity: Entity) -> Row:
    """A composite mention stays one row. Its ids and its names are in the same order."""
    ids = [concept.id for concept in entity.concepts]
    names = [concept.name for concept in entity.concepts]
    return tuple("|".join(values) if any(values) else None for values in (ids, names))


def render(
    documents: Iterable[Document], notes: Notes, delimiter: str = ",", concept_columns: bool = False
) -> Iterator[str]:
    yield delimiter.join(header(concept_columns)) + "\r\n"
    for document in documents:
        lines = io.StringIO()
        # With every string quoted, a spreadsheet that also splits at semicolons starts no cell
        # inside one.
        writer = csv.writer(lines, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        for row in rows([document], notes, concept_columns):
            writer.writerow(
                _as_text(cell, notes) if isinstance(cell, str) else cell for cell in row
            )
        yield lines.getvalue()


def _as_text(value: str, notes: Notes) -> str:
    value = value.replace("\0", " ")  # Python 3.10's csv cannot write it
    if value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r")):
        notes["cells given a leading ' so that spreadsheets run no formula"] += 1
        return "'" + value
    return value
