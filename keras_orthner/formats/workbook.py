"""Excel workbooks, `.xlsx` and `.xls`: each sheet is read as its CSV would be."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import IO, Any

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import columns
from keras_orthner.formats.building import brief
from keras_orthner.formats.source import Reading, suffix_of

SUFFIXES = (".xlsx", ".xlsm", ".xls")
_MAX_ROWS = 1 << 20  # Excel's own
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OFFICE_ZIP = re.compile(
    rb"PK\x03\x04.{26}(\[Content_Types\]\.xml|_rels/|docProps/|xl/|word/|ppt/|mimetype)", re.DOTALL
)
_OTHER_OFFICE = {
    "word/": "a Word document",
    "ppt/": "a PowerPoint file",
    "mimetype": "an OpenDocument or EPUB file",
}
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_SAVE_AS = "Save it as .xlsx, CSV or plain text"

_Sheet = Iterable[Iterable[Any]] | None  # None if it is hidden


def is_office(reading: Reading) -> bool:
    """Whether this is an office file of any kind; `read` names those that are no workbook."""
    magic = reading.magic
    named = magic.startswith(b"PK") and suffix_of(reading.source.relative) in SUFFIXES
    return named or magic.startswith(_OLD_OFFICE) or bool(_OFFICE_ZIP.match(magic))


def read(reading: Reading) -> Iterator[Document]:
    numbers, wanted = count(1), reading.options.text_columns
    tables = passed_over = 0
    first_rows = []
    for rows in read_sheets(reading):
        top = list(islice(rows, columns.ROWS_ABOVE_HEADER))
        filled = [(line, row) for line, row in top if any(map(str.strip, row))]
        headers = [(line, row) for line, row in filled if columns.text_columns(row, wanted)]
        if not headers:
            first_rows += [row for _, row in filled[:1]]
            passed_over += bool(filled)
            continue
        tables += 1
        # A heading above the table names fewer columns than the header.
        line, header = max(headers, key=lambda header: sum(map(bool, header[1])))
        if above := sum(other < line for other, _ in filled):
            reading.notes[columns.ABOVE_HEADER] += above
        names = [name.strip() for name in header]
        layout = columns.Layout(reading, line, names, columns.text_columns(names, wanted))
        for _, cells in chain(top[line:], rows):
            if not any(map(str.strip, cells)) or [cell.strip() for cell in cells] == names:
                continue
            if beyond := sum(map(bool, cells[len(names) :])):
                reading.notes["cells beyond a table's last column left out"] += beyond
            if document := layout.document(next(numbers), cells + [""] * (len(names) - len(cells))):
                yield document
    if first_rows and not tables:
        cause = f"no header names {columns.needed(wanted)}; the first row is {brief(first_rows[0])}"
        raise reading.error(None, cause, "Name the text's column with --text-column")
    if passed_over:
        reading.notes["sheets with no text column passed over"] += passed_over


def read_sheets(reading: Reading) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet."""
    with reading.seekable() as file:
        old = reading.magic.startswith(_OLD_OFFICE)
        for sheet in _guarded(reading, _old_sheets(file) if old else _new_sheets(reading, file)):
            if sheet is None:
                reading.notes["hidden sheets passed over"] += 1
            else:
                yield _rows(reading, sheet)


def _rows(reading: Reading, sheet: Iterable[Iterable[Any]]) -> Iterator[tuple[int, list[str]]]:
    for line, row in enumerate(_guarded(reading, iter(sheet)), start=1):
        if line > _MAX_ROWS:
            raise reading.error(None, f"a sheet has over {_MAX_ROWS:,} rows", _SAVE_AS)
        yield line, [_as_text(cell) for cell in row]


def _guarded(reading: Reading, items: Iterator[Any]) -> Iterator[Any]:
    """On a damaged file, the libraries raise whatever their parsing happens to meet."""
    while True:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about styles and extensions, which are not read
                item = next(items)
        except StopIteration:
            return
        except (OrthnerError, ImportError):
            raise
        except Exception as error:
            cause = f"this office file is damaged, encrypted or no workbook ({brief(str(error))})"
            raise reading.error(None, cause, _SAVE_AS) from None
        yield item


def _new_sheets(reading: Reading, file: IO[bytes]) -> Iterator[_Sheet]:
    with zipfile.ZipFile(file) as packed:
        reading.check_unpacked(sum(part.file_size for part in packed.infolist()))
        for prefix, kind in _OTHER_OFFICE.items():
            if any(name.startswith(prefix) for name in packed.namelist()):
                raise reading.error(
                    None, f"this is {kind}, an office file that is not read", _SAVE_AS
                )
    import openpyxl

    book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    if len(book.sheetnames) == 0:  # as openpyxl finds a workbook in Excel's strict form
        raise reading.error(None, "no sheet of this office file can be read", _SAVE_AS)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state too few rows
        yield sheet.iter_rows(values_only=True) if sheet.sheet_state == "visible" else None


def _old_sheets(file: IO[bytes]) -> Iterator[_Sheet]:
    import xlrd

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    book = xlrd.open_workbook(file_contents=file.read(), logfile=io.StringIO(), ragged_rows=True)
    for sheet in book.sheets():
        yield None if sheet.visibility else ([value(c) for c in row] for row in sheet.get_rows())


def _as_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case str():
            return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
        case bool():
            return str(value).upper()
        case float() if value.is_integer():
            return str(int(value))
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
    return str(value)
