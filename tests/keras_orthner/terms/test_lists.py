import gzip
from pathlib import Path

import openpyxl
import pytest
import xlwt

from keras_orthner import OrthnerError, Tagger
from keras_orthner.tagger import open_terms
from keras_orthner.terms import loading
from keras_orthner.terms.lists import open_list, read_terms

TERMS = [("Sjögren syndrome", "Disease", "7"), ("2,4-D", "Chemical", "")]
SAVED = {
    "a.csv": 'name,label,id\nSjögren syndrome,Disease,7\n"2,4-D",Chemical,\n',
    "a.tsv": 'id\tlabel\tname\tnote\n7\tDisease\tSjögren syndrome\t5" tall\nNA\tChemical\t2,4-D',
    "excel.csv": "\ufeffsep=;\r\nOur names;;\r\nName;Label;ID;\r\n"
    '"Sjögren\nsyndrome ";Disease;7;\r\n;;;\r\nName;Label;ID;\r\n2,4-D;Chemical;#N/A;\r\n',
    "typed.txt": 'name, label, id\nSjögren  syndrome, Disease, 7\n\n"2,4-D", Chemical\n',
}
FAULTS = {
    "no header": (b"gout,Disease\n", "no header names the columns 'name' and 'label'"),
    "empty": (b"", "no header names"),
    "no rows": (b"name,label\n", "has no names"),
    "no label": (b"name,label\ngout,\n", r"a\.csv:2: 'gout' has no label"),
    "no name": (b"name,label\n,Disease\n", ":2: a name is missing"),
    "a dash for a name": (b"name,label\n-,Gene\n", ":2: .*no letter or digit"),
    "an unquoted comma": (b"name,label\n2,4-D,Chemical\n", ":2: .*has 3 cells"),
    "a comma before no id": (b"name,label,id\n2,4-D,Chemical,\n", ":2: a comma cuts a name"),
    "an open quote": (b'name,label\n"gout,Disease\n', "Close the quotes"),
    "a column twice": (b"name,label,Name\na,b,c\n", "two columns are named 'name'"),
    "too long": (b"name,label\n" + b"a" * 2001 + b",X\n", "the limit is 2,000"),
    "cp1252": ("name,label\nSjögren,X\n".encode("cp1252"), ":2: .*as CSV UTF-8 or as .xlsx"),
    "utf-16": ("name\tlabel\ngout\tX\n".encode("utf-16"), "as CSV UTF-8 or as .xlsx"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_list_as_it_was_saved(name):
    Path(name).write_bytes(SAVED[name].encode())
    Path(f"{name}.gz").write_bytes(gzip.compress(SAVED[name].encode()))
    assert [list(read_terms(open_list(path))) for path in (name, f"{name}.gz")] == [TERMS] * 2


def test_names_that_have_become_dates_are_noted(caplog):
    Path("a.csv").write_text("name,label\nTP53,Gene\n2-Sep,Gene\n2024-03-01,Gene\n")
    assert len(list(read_terms(open_list("a.csv")))) == 3
    assert "2, such as '2-Sep' in row 3" in caplog.text


def test_workbooks():
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheets = (
        [["Read me"]],
        [["Our names"], ["Name", "Label", "ID"], ["Sjögren syndrome", "Disease", 7]],
        [["label", "name"], [], ["Chemical", "2,4-D"]],
    )
    for number, rows in enumerate(sheets):
        new_sheet, old_sheet = new.create_sheet(), old.add_sheet(str(number))
        for line, row in enumerate(rows):
            new_sheet.append(row)
            for column, cell in enumerate(row):
                old_sheet.write(line, column, cell)
    new.save("a.xlsx")
    old.save("a.xls")
    assert [list(read_terms(open_list(path))) for path in ("a.xlsx", "a.xls")] == [TERMS] * 2


@pytest.mark.parametrize(("content", "message"), FAULTS.values(), ids=list(FAULTS))
def test_a_fault_is_named(content, message):
    Path("a.csv").write_bytes(content)
    with pytest.raises(OrthnerError, match=message):
        Tagger.load(terms=["a.csv"])


def test_a_mistaken_argument():
    with pytest.raises(TypeError, match="list of files"):
        Tagger.load(terms="a.csv")
    with pytest.raises(OrthnerError, match=r"a\.csv: this term list cannot be read"):
        Tagger.load(terms=["a.csv"])


def labels_with(label):
    Path("a.csv").write_text(f"name,label\ngout,{label}\n", encoding="utf-8")
    return [meanings[0][0] for meanings in open_terms(["a.csv"]).find(["gout"])[0].meanings]


def test_the_cache_follows_the_content_and_mends_itself(cache, monkeypatch):
    assert labels_with("A") == ["A"] and not cache.exists()
    monkeypatch.setattr(loading, "_BYTES_WORTH_CACHING", 0)
    assert labels_with("A") == ["A"]
    [stored] = cache.rglob("*.npz")
    whole, built = stored.read_bytes(), stored.stat().st_ino
    assert labels_with("A") == ["A"] and stored.stat().st_ino == built
    for damaged in (b"", whole[:-99], whole[:300] + bytes(99) + whole[399:]):
        stored.write_bytes(damaged)
        assert labels_with("A") == ["A"] and stored.read_bytes() != damaged
    assert [labels_with(label) for label in "BCDEFGHIJ"] == [[label] for label in "BCDEFGHIJ"]
    assert len(list(cache.rglob("*.npz"))) == 8


def test_a_cache_that_cannot_be_written(cache, monkeypatch):
    monkeypatch.setattr(loading, "_BYTES_WORTH_CACHING", 0)
    cache.touch()
    assert labels_with("A") == ["A"]
