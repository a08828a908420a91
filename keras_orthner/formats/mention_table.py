"""A table with a row for each mention, safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from keras_orthner.documents import Document, Entity
from keras_orthner.formats.losses import count_lost
from keras_orthner.formats.mention_context import Cells, context_names, with_context
from keras_orthner.formats.source import Notes

COLUMNS = ("id", "start", "end", "label", "text", "score")


@dataclass(frozen=True, slots=True)
class Extras:
    """The columns that were asked for beside COLUMNS. `meta` are keys of the documents' own."""

    concepts: bool = False
    sentence: bool = False
    section: bool = False
    meta: Sequence[str] = ()

    def __post_init__(self) -> None:
        keys = [self.meta] if isinstance(self.meta, str) else self.meta
        object.__setattr__(self, "meta", tuple(dict.fromkeys(keys)))

    @property
    def context_flag(self) -> str | None:
        """The first of the flags, if any, that only a table of mentions can follow."""
        flags = {"--sentence": self.sentence, "--section": self.section, "--meta": self.meta}
        return next((flag for flag, given in flags.items() if given), None)

    def header(self) -> list[str]:
        names = [*COLUMNS, *("concept_id", "concept_name") * self.concepts]
        names += context_names(self.sentence, self.section)
        for key in self.meta:
            while key in names:
                key = f"meta_{key}"
            names.append(key)
        return names


NO_EXTRAS = Extras()


def mention_cells(
    documents: Iterable[Document], extras: Extras
) -> Iterator[tuple[Document, list[Cells]]]:
    """Each document with its rows, but for their id and their `meta`."""
    for document, contexts in with_context(documents, extras.sentence, extras.section):
        yield (
            document,
            [
                (*entity, *(_concept_cells(entity) if extras.concepts else ()), *context)
                for entity, context in zip(document.entities, contexts, strict=True)
            ],
        )


def rows(documents: Iterable[Document], notes: Notes, extras: Extras) -> Iterator[list[Cells]]:
    """The rows of each document."""
    for document, cells in mention_cells(documents, extras):
        if not extras.meta:
            count_lost(document, notes, "meta")
        if not extras.concepts:
            count_lost(document, notes, "concepts")
        if not document.entities:
            notes["documents with no mentions, and so no rows"] += 1
        for key in extras.meta:
            if key not in document.meta:
                notes[f"documents with no {key!r} in their metadata"] += 1
        meta = [_meta_cell(document.meta.get(key)) for key in extras.meta]
        yield [(document.id, *own, *meta) for own in cells]


def _concept_cells(entity: Entity) -> Cells:
    """A composite mention stays one row. Its ids and its names are in the same order."""
    ids = [concept.id for concept in entity.concepts]
    names = [concept.name for concept in entity.concepts]
    return tuple("|".join(values) if any(values) else None for values in (ids, names))


def _meta_cell(value: Any) -> str | int | float | None:
    if value is None or type(value) in (str, int, float):
        return value
    return json.dumps(value, ensure_ascii=False)


def render(
    documents: Iterable[Document], notes: Notes, delimiter: str = ",", extras: Extras = NO_EXTRAS
) -> Iterator[str]:
    def lines(rows: Iterable[Cells]) -> str:
        written = io.StringIO()
        # With every string quoted, a spreadsheet that also splits at semicolons starts no cell
        # inside one.
        csv.writer(written, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [_as_text(cell, notes) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )
        return written.getvalue()

    names = (name if name.isidentifier() else lines([(name,)])[:-2] for name in extras.header())
    yield delimiter.join(names) + "\r\n"
    yield from map(lines, rows(documents, notes, extras))


def _as_text(value: str, notes: Notes) -> str:
    value = value.replace("\0", " ")  # Python 3.10's csv cannot write it
    if value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r")):
        notes["cells given a leading ' so that spreadsheets run no formula"] += 1
        return "'" + value
    return value
