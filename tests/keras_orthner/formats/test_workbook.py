import datetime
import io
import zipfile

import pytest
import xlwt

from keras_orthner import OrthnerError
from tests.keras_orthner.formats.samples import xlsx_of, zip_of

ROWS = [
    ["PMID", "Title", "Abstract", "Dose", "Kept"],
    [11.0, "Gout", "It hurts.", 0.5, True],
    [12, 1918, None, None, False],
]
CSV = "PMID,Title,Abstract,Dose,Kept\n11,Gout,It hurts.,0.5,TRUE\n12,1918,,,FALSE\n"


def edited(workbook, old, new):
    with zipfile.ZipFile(io.BytesIO(workbook)) as packed:
        parts = {name: packed.read(name) for name in packed.namelist()}
    assert any(old in part for part in parts.values())
    return zip_of({name: part.replace(old, new) for name, part in parts.items()})


@pytest.mark.parametrize("name", ["a.xlsx", "a"])
def test_a_workbook_reads_as_its_csv(read, name):
    assert read(name, xlsx_of(ROWS)) == read("a.csv", CSV)


def test_an_old_workbook_reads_as_its_csv(read):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("savedrecs")
    for line, row in enumerate(ROWS):
        for column, value in enumerate(row):
            sheet.write(line, column, value)
    book.save(file)
    assert read("a.xls", file.getvalue()) == read("a.csv", CSV)
    with pytest.raises(OrthnerError, match="damaged"):
        read("a.xls", file.getvalue()[:600])


def test_every_visible_table_is_read_and_the_rest_counted(read, notes):
    first = [["Title", "My search"], [], *ROWS[:2], []]
    workbook = xlsx_of([["Searched in May"]], first, ROWS, [ROWS[0], ROWS[2]], hidden=[2])
    assert read("a.xlsx", workbook) == read("a.csv", CSV)
    assert notes == {
        "rows above a table's header left out": 1,
        "hidden sheets passed over": 1,
        "sheets with no text column passed over": 1,
    }


def test_dates_and_line_breaks(read):
    rows = [["text", "Seen"], ["Gout_x000D_\nhurts", datetime.date(2020, 2, 1)]]
    (document,) = read("a.xlsx", xlsx_of(rows))
    assert (document.text, document.meta) == ("Gout\r\nhurts", {"Seen": "2020-02-01"})


def test_a_sheet_that_understates_its_size_is_read_whole(read):
    assert len(read("a.xlsx", edited(xlsx_of(ROWS), b'"A1:E3"', b'"A1:A1"'))) == 2


def test_a_damaged_sheet_is_an_error(read):
    with pytest.raises(OrthnerError, match="damaged"):
        read("a.xlsx", edited(xlsx_of(ROWS), b"</sheetData>", b""))
