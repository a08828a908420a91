"""The cells of named columns in a CSV, a TSV or a workbook that holds no documents."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from keras_orthner.formats import columns, table, workbook
from keras_orthner.formats.building import brief
from keras_orthner.formats.source import MAX_RECORD, Reading

Rows = Iterable[tuple[int, list[str]]]  # each with its line


def read_named_cells(reading: Reading, needed: Sequence[str], optional: Sequence[str]) -> Rows:
    """Each filled row's cells in these columns, with single spaces between their words."""
    tables = _sheets if workbook.is_office(reading) else _delimited
    found = False
    for line, header, rows in tables(reading, needed):
        found = True
        yield from _cells(reading, line, header, rows, [*needed, *optional])
    if not found:
        cause = f"no header names the columns {columns.needed(needed)}"
        raise reading.error(None, cause, "Give a CSV, TSV or Excel file that has them")


def _delimited(reading: Reading, needed: Sequence[str]) -> Iterator[tuple[int, list[str], Rows]]:
    csv.field_size_limit(MAX_RECORD)
    lines = (line for _, line in reading.pieces())
    top = list(islice(lines, columns.ROWS_ABOVE_HEADER))
    if header := next(table.find_headers(top, needed), None):
        below = chain(top[header.line :], lines)
        yield header.line, header.names, table.read_rows(reading, below, header)


def _sheets(reading: Reading, needed: Sequence[str]) -> Iterator[tuple[int, list[str], Rows]]:
    for rows in workbook.read_sheets(reading):
        for line, row in islice(rows, columns.ROWS_ABOVE_HEADER):
            if columns.text_columns(row, needed):
                yield line, row, rows
                break


def _cells(reading: Reading, at: int, header: list[str], rows: Rows, names: list[str]) -> Rows:
    width = len(header)
    places = []
    for name in names:
        matching = [n for n, cell in enumerate(header) if columns.text_columns([cell], [name])]
        if len(matching) > 1:
            raise reading.error(at, f"two columns are named {name!r}", "Rename one")
        places.append(matching[0] if matching else width)
    padding = [""] * (width + 1)
    heading = [" ".join((header + padding)[place].split()) for place in places]
    for line, row in rows:
        if len(row) > width and "".join(row[width:]).strip():
            cause = f"the row {brief(row)} has {len(row)} cells, and the header has {width}"
            raise reading.error(line, cause, "Give each column a name, and quote cells with commas")
        row = row + padding
        cells = [" ".join(row[place].split()) for place in places]
        if any(cells) and cells != heading:  # files that were joined repeat their header
            yield line, cells
