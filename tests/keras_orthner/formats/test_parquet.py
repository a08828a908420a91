import datetime
import decimal
import gzip
import io
import sys

import pytest

from keras_orthner import Document, Entity
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import read_documents, write_documents

arrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

TAGGED = [
    Document("007", "=gout β", [Entity(0, 5, "Disease", "=gout", 0.25), Entity(6, 7, "Gene", "β")]),
    Document("8", "Nothing."),
]
ROWS = [("007", 0, 5, "Disease", "=gout", 0.25), ("007", 6, 7, "Gene", "β", None)]


def saved(**columns):
    file = io.BytesIO()
    parquet.write_table(arrow.table(columns), file, write_page_checksum=True, compression="none")
    return file.getvalue()


GOUT = saved(id=[7], text=["gout"])
SAVED = {
    "plain": ("a.parquet", GOUT),
    "no extension": ("a", GOUT),
    "gzipped": ("a.parquet.gz", gzip.compress(GOUT)),
    "ids as floats": ("a.parquet", saved(PMID=[7.0, None], Text=["gout", None])),
    "categories": ("a.parquet", saved(id=["7"], text=arrow.array(["gout"]).dictionary_encode())),
    "long strings": ("a.parquet", saved(id=[7], text=arrow.array(["gout"], arrow.large_string()))),
}


@pytest.mark.parametrize(("name", "content"), SAVED.values(), ids=list(SAVED))
def test_a_table_as_programs_save_it(read, name, content):
    assert read(name, content) == [Document("7", "gout")]


def test_title_and_abstract_are_joined_and_rows_are_numbered(read, notes):
    documents = read("a.parquet", saved(title=[None, "Gout", "Flu"], abstract=["", "Pain", None]))
    assert [(d.id, d.text) for d in documents] == [("a-2", "Gout Pain"), ("a-3", "Flu")]
    assert notes["rows with no text left out"] == 1


def test_other_columns_become_json_values(read, notes):
    content = saved(
        text=["gout"],
        day=[datetime.date(2020, 1, 2)],
        price=[decimal.Decimal("1.50")],
        weights=[[0.5, float("nan")]],
        authors=[[{"name": "Ng", "born": datetime.date(1970, 1, 1)}]],
        scan=[b"\xff"],
    )
    assert read("a.parquet", content)[0].meta == {
        "day": "2020-01-02",
        "price": "1.50",
        "weights": [0.5, None],
        "authors": [{"name": "Ng", "born": "1970-01-01"}],
        "scan": None,
    }
    assert notes["Parquet columns that JSON cannot hold, read as null"] == 1


def test_a_text_about_par1_is_text(read):
    assert read("a.txt", "PAR1 binds thrombin.") == [Document("a", "PAR1 binds thrombin.")]


FAULTS = {
    "cut short": (GOUT[:-9], "cannot be read as Parquet"),
    "empty": (b"", "cannot be read as Parquet"),
    "a changed byte": (GOUT.replace(b"gout", b"bout", 1), "cannot be read as Parquet"),
    "no text": (saved(body=["gout"]), r"among \['body'\].*--text-column"),
    "numbers": (saved(text=[1]), "holds int64"),
}


@pytest.mark.parametrize(("content", "message"), FAULTS.values(), ids=list(FAULTS))
def test_a_fault_names_the_file(read, content, message):
    with pytest.raises(OrthnerError, match=f"a.parquet: .*{message}"):
        read("a.parquet", content)


@pytest.mark.parametrize(("documents", "rows"), [(TAGGED, ROWS), ([], [])])
def test_duckdb_and_pandas_open_the_mentions(tmp_path, documents, rows):
    import duckdb
    import pandas

    path = tmp_path / "mentions.parquet"
    write_documents(documents, path)
    assert duckdb.read_parquet(str(path)).fetchall() == rows
    frame = pandas.read_parquet(path)
    assert list(frame.columns) == ["id", "start", "end", "label", "text", "score"]
    assert list(frame["text"]) == [row[4] for row in rows]
    with pytest.raises(OrthnerError, match="table of mentions"):
        list(read_documents([path]))


def test_without_pyarrow_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(OrthnerError, match=r"\.\[parquet\]"):
        write_documents(TAGGED, tmp_path / "a.parquet")
