"""CSV and TSV with a document in each row, as spreadsheets and literature databases save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from keras_orthner.documents import Document
from keras_orthner.formats import columns, conll
from keras_orthner.formats.building import brief
from keras_orthner.formats.source import MAX_RECORD, Reading, suffix_of

_DELIMITERS = ",;\t|"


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
        len(header.names) > 1 and not header.padded
        for header in find_headers(lines, (), _DELIMITERS)
    )


def read(reading: Reading) -> Iterator[Document]:
    csv.field_size_limit(MAX_RECORD)  # the default is less than a full text
    lines = (line for _, line in reading.pieces())
    top = list(islice(lines, columns.ROWS_ABOVE_HEADER))
    if not "".join(top).strip():
        return
    header = _header(reading, top)
    names = header.names
    layout = columns.Layout(reading, header.line, names, header.text_columns)
    number = 0
    for line, cells in read_rows(reading, chain(top[header.line :], lines), header):
        if not "".join(cells).strip() or [cell.strip() for cell in cells] == names:
            continue
        number += 1
        if "".join(cells[len(names) :]).strip():
            cause = f"this row has {len(cells)} cells, and the header has {len(names)}"
            remedy = f"Put text that holds {header.delimiter!r} in quotes"
            reading.reject(reading.error(line, cause, remedy))
        elif document := layout.document(number, cells + [""] * (len(names) - len(cells))):
            yield document


def find_headers(
    lines: Sequence[str], wanted: Sequence[str], delimiters: str = "\t" + _DELIMITERS
) -> Iterator[_Header]:
    """Each line that names a text column, cut by the delimiter that gives the most columns."""
    for number, line in enumerate(lines, start=1):
        found = []
        for delimiter in delimiters:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [cell.strip() for cell in cells]
                if texts := columns.text_columns(names, wanted):
                    padded = f"{delimiter} " in line
                    found.append(_Header(number, delimiter, names, texts, padded))
        if found:
            yield max(found, key=lambda header: len(header.names))


def _header(reading: Reading, top: list[str]) -> _Header:
    wanted = reading.options.text_columns
    delimiters = _DELIMITERS if suffix_of(reading.source.relative) == ".csv" else "\t" + _DELIMITERS
    headers = list(find_headers(top, wanted, delimiters))
    if not headers:
        line, row = next((line, row) for line, row in enumerate(top, 1) if row.strip())
        cause = f"no header names {columns.needed(wanted)}; the first row is {brief(row.strip())}"
        remedy = "Name the text's column with --text-column"
        if re.search(r"\b[BI]-\w", "".join(top)):
            remedy += ". If this is CoNLL, end each line with a tab and an unquoted tag"
        raise reading.error(line, cause, remedy)
    # A heading above the table, such as "Title,My search", names fewer columns than the header.
    header = max(headers, key=lambda header: sum(map(bool, header.names)))
    if above := sum(bool(line.strip(f'{_DELIMITERS}" \r\n')) for line in top[: header.line - 1]):
        reading.notes[columns.ABOVE_HEADER] += above
    return header


def read_rows(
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
    line, tabbed = header.line + 1, header.delimiter == "\t"
    while True:
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if not tabbed or (len(taken) > 1 and not all(_whole_rows(taken, header))):
                remedy = "Close the quotes, and double each quotation mark inside them"
                raise reading.error(line, f"this row cannot be read ({error})", remedy) from None
            cells = None
        if cells is not None and len(taken) > 1:
            # In a cell that truly has several lines, only the first and the last hold other cells.
            first, *others = _whole_rows(taken, header)
            if tabbed and len(header.names) > 1 and first and all(others):
                cells = None
            elif first and (any(others) if tabbed else len(header.names) > 1 and all(others)):
                reading.notes["quoted cells whose lines look like rows, read as one cell"] += 1
        if cells is not None:
            yield line, cells
        else:  # most TSV does not quote, so a quotation mark is part of the text
            if len(taken) > 1:
                reading.notes["quotation marks that would join rows, read as text"] += 1
            yield from enumerate(map(_cells_of_line, taken), line)
        line += len(taken)
        taken.clear()


def _whole_rows(lines: Sequence[str], header: _Header) -> list[bool]:
    """Whether each line that a quotation mark joins would be a whole row without it."""
    wanted = len(header.names) - 1
    return [line.count(header.delimiter) == wanted for line in lines if line.strip("\r\n")]


def _cells_of_line(line: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter="\t", strict=True), [])
    except csv.Error:
        return line.rstrip("\r\n").split("\t")
