"""CSV and TSV with a document in each row, as spreadsheets and literature databases save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from keras_orthner.documents import Document
from keras_orthner.formats import conll
from keras_orthner.formats.building import brief, join_passages
from keras_orthner.formats.mention_table import COLUMNS as MENTION_COLUMNS
from keras_orthner.formats.source import Reading, suffix_of

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_TITLES = ("title", "article title", "document title", "ti")
_ABSTRACTS = ("abstract", "abstract note", "abstract text", "ab")
_IDS = ("id", "pmid", "pubmed id", "doc id", "document id")


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    text_columns: list[int]
    padded: bool  # a space follows each delimiter


def recognise(head: str) -> bool:
    """Whether the text opens with a header. In prose, a space follows each comma."""
    lines = head.lstrip("\r\n").splitlines()[:1]
    return not conll.has_headings(head) and any(
        len(header.names) > 1 and not header.padded for header in _headers(lines, (), _DELIMITERS)
    )


def read(reading: Reading) -> Iterator[Document]:
    csv.field_size_limit(2**31 - 1)  # the default is less than a full text
    lines = (line for _, line in reading.pieces())
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    if not "".join(top).strip():
        return
    header = _header(reading, top)
    names, keys = header.names, [_key(name) for name in header.names]
    id_column = _id_column(reading, header)
    used = {id_column, *header.text_columns}
    other = {index: name for index, name in enumerate(_distinct(names)) if index not in used}
    number = 0
    for line, cells in _rows(reading, chain(top[header.line :], lines), header):
        if not "".join(cells).strip() or [cell.strip() for cell in cells] == names:
            continue
        if "".join(cells[len(names) :]).strip():
            cause = f"this row has {len(cells)} cells, and the header has {len(names)}"
            raise reading.error(line, cause, f"Put text that holds {header.delimiter!r} in quotes")
        cells += [""] * (len(names) - len(cells))
        parts = [(keys[index], cells[index]) for index in header.text_columns]
        number += 1
        if not any(text.strip() for _, text in parts):
            reading.notes["rows with no text left out"] += 1
            continue
        id = ("" if id_column is None else cells[id_column].strip()) or reading.numbered(number)
        meta = {name: cells[index] for index, name in other.items() if names[index] or cells[index]}
        if len(parts) == 1:
            yield Document(id, parts[0][1], meta=meta)
        else:
            yield join_passages(id, parts, meta)


def _key(name: str) -> str:
    return " ".join(re.split(r"[\s_]+", name.casefold())).strip()


def _find(names: Sequence[str], candidates: Iterable[str]) -> int | None:
    keys = [_key(name) for name in names]
    return next((keys.index(key) for key in map(_key, candidates) if key in keys), None)


def _text_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    if wanted:
        found = [names.index(name) if name in names else _find(names, [name]) for name in wanted]
        return [] if None in found else [index for index in found if index is not None]
    if (text := _find(names, ["text"])) is not None:
        return [text]
    found = [_find(names, _TITLES), _find(names, _ABSTRACTS)]
    return [index for index in found if index is not None]


def _headers(lines: Sequence[str], wanted: Sequence[str], delimiters: str) -> Iterator[_Header]:
    """Each line that names a text column, cut by the delimiter that gives the most columns."""
    for number, line in enumerate(lines, start=1):
        found = []
        for delimiter in delimiters:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [cell.strip() for cell in cells]
                if columns := _text_columns(names, wanted):
                    padded = f"{delimiter} " in line
                    found.append(_Header(number, delimiter, names, columns, padded))
        if found:
            yield max(found, key=lambda header: len(header.names))


def _header(reading: Reading, top: list[str]) -> _Header:
    wanted = reading.options.text_columns
    delimiters = _DELIMITERS if suffix_of(reading.source.relative) == ".csv" else "\t" + _DELIMITERS
    headers = list(_headers(top, wanted, delimiters))
    if not headers:
        line, row = next((line, row) for line, row in enumerate(top, 1) if row.strip())
        needed = " and ".join(map(repr, wanted)) or "'text', 'title' or 'abstract'"
        cause = f"no header names {needed}; the first row is {brief(row.strip())}"
        remedy = "Name the text's column with --text-column"
        if re.search(r"\b[BI]-\w", "".join(top)):
            remedy += ". If this is CoNLL, end each line with a tab and an unquoted tag"
        raise reading.error(line, cause, remedy)
    # A heading above the table, such as "Title,My search", names fewer columns than the header.
    header = max(headers, key=lambda header: sum(map(bool, header.names)))
    if above := sum(bool(line.strip(f'{_DELIMITERS}" \r\n')) for line in top[: header.line - 1]):
        reading.notes["rows above a table's header left out"] += above
    keys = [_key(name) for name in header.names]
    if tuple(keys) == MENTION_COLUMNS and not wanted:
        cause = "this is a table of mentions, without their documents"
        raise reading.error(header.line, cause, "Give the documents, such as in JSON Lines")
    for index in header.text_columns:
        name = header.names[index]
        if (header.names.count(name) if name in wanted else keys.count(keys[index])) > 1:
            raise reading.error(header.line, f"two columns are named {name!r}", "Rename one")
    return header


def _id_column(reading: Reading, header: _Header) -> int | None:
    wanted = reading.options.id_column
    index = _find(header.names, [wanted] if wanted else _IDS)
    if wanted and index is None:
        cause = f"there is no column {wanted!r} among {brief(header.names)}"
        raise reading.error(header.line, cause, "Check --id-column")
    return index


def _distinct(names: Sequence[str]) -> Iterator[str]:
    for index, name in enumerate(names):
        yield name if name and name not in names[:index] else f"{name or 'column'} {index + 1}"


def _rows(
    reading: Reading, lines: Iterable[str], header: _Header
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its first line."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    rows = csv.reader(
        watched(), delimiter=header.delimiter, strict=True, skipinitialspace=header.padded
    )
    line = header.line + 1
    while True:
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if header.delimiter != "\t" or len(taken) > 1:
                remedy = "Close the quotes, and double each quotation mark inside them"
                raise reading.error(line, f"this row cannot be read ({error})", remedy) from None
            cells = taken[0].rstrip("\r\n").split("\t")  # most TSV does not quote
        yield line, cells
        line += len(taken)
        taken.clear()
