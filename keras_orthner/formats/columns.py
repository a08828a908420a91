"""What the tables share: which columns hold the text and the id, and a row as a document."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.formats.building import brief, join_passages
from keras_orthner.formats.mention_table import COLUMNS as MENTION_COLUMNS
from keras_orthner.formats.source import Reading

ROWS_ABOVE_HEADER = 30
ABOVE_HEADER = "rows above a table's header left out"

# As databases, reference managers and screening tools name them, the likeliest first.
_TITLES = (
    *("title", "article title", "document title", "ti", "title primary", "primary title"),
    *("item title", "paper title", "study title", "record title", "citation title"),
    *("reference title", "original title", "brief title", "titles"),
)
_ABSTRACTS = (
    *("abstract", "abstract note", "abstract text", "ab", "notes abstract", "abstracts"),
    *("article abstract", "brief summary"),
)
_PMIDS = ("pmid", "pubmed id")
_IDS = ("id", *_PMIDS, "doc id", "document id")


def text_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """The places of the columns that make the text; none if one that is wanted is missing."""
    if wanted:
        found = [names.index(name) if name in names else _find(names, [name]) for name in wanted]
        return [] if None in found else [index for index in found if index is not None]
    if (text := _find(names, ["text"])) is not None:
        return [text]
    found = [_find(names, _TITLES), _find(names, _ABSTRACTS)]
    return [index for index in found if index is not None]


def needed(wanted: Sequence[str]) -> str:
    """What `text_columns` looks for, for a message."""
    return " and ".join(map(repr, wanted)) or "'text', 'title' or 'abstract'"


class Layout:
    """The checked columns of one table. `line` is that of its header, where it has lines."""

    def __init__(
        self, reading: Reading, line: int | None, names: Sequence[str], texts: Sequence[int]
    ) -> None:
        keys = [_key(name) for name in names]
        wanted, wanted_id = reading.options.text_columns, reading.options.id_column
        if tuple(keys[: len(MENTION_COLUMNS)]) == MENTION_COLUMNS and not wanted:
            cause = "this is a table of mentions, without their documents"
            raise reading.error(line, cause, "Give the documents, such as in JSON Lines")
        for index in texts:
            name = names[index]
            if (names.count(name) if name in wanted else keys.count(keys[index])) > 1:
                raise reading.error(line, f"two columns are named {name!r}", "Rename one")
        self._id = _find(names, [wanted_id] if wanted_id else _IDS)
        if wanted_id and self._id is None:
            cause = f"there is no column {wanted_id!r} among {brief(names)}"
            raise reading.error(line, cause, "Name one of them with --id-column")
        self._reading, self._names = reading, names
        self._is_pmid = self._id is not None and _find([names[self._id]], _PMIDS) == 0
        self._texts = [(keys[index], index) for index in texts]
        if not wanted and len(texts) == 2:
            self._texts = list(zip(("title", "abstract"), texts, strict=True))
        elif not wanted and texts[0] == _find(names, _ABSTRACTS) and len(names) > 1:
            reading.notes["tables read with no title; --text-column, repeated, joins columns"] += 1
        used = {self._id, *texts}
        self._other = [(name, at) for at, name in enumerate(_distinct(names)) if at not in used]

    def document(self, number: int, cells: Sequence[Any]) -> Document | None:
        """A row with no text is counted, and gives none."""
        parts = [(key, cells[index] or "") for key, index in self._texts]
        if not any(text.strip() for _, text in parts):
            self._reading.notes["rows with no text left out"] += 1
            return None
        id = _as_id(None if self._id is None else cells[self._id])
        if self._is_pmid:  # tools write 0 or NA for none, and pandas 7.0 in a column with a gap
            id = id.removesuffix(".0") if re.search(r"[^\D0]", id) else ""
        id = id or self._reading.numbered(number)
        meta = {name: cells[at] for name, at in self._other if self._names[at] or cells[at]}
        if len(parts) == 1:
            return Document(id, parts[0][1], meta=meta)
        return join_passages(id, parts, meta)


def _as_id(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # pandas, for integers with a gap
        value = int(value)
    return "" if value is None else str(value).strip()


def _key(name: str) -> str:
    return " ".join(re.split(r"[\s_]+", name.casefold())).strip()


def _find(names: Sequence[str], candidates: Iterable[str]) -> int | None:
    """Letter case, spaces and underscores do not count: `abstractNote` is `Abstract Note`."""
    keys = [_key(name).replace(" ", "") for name in names]
    wanted = (_key(candidate).replace(" ", "") for candidate in candidates)
    return next((keys.index(key) for key in wanted if key in keys), None)


def _distinct(names: Sequence[str]) -> Iterator[str]:
    for index, name in enumerate(names):
        yield name if name and name not in names[:index] else f"{name or 'column'} {index + 1}"
