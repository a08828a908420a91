import csv
from collections import Counter
from pathlib import Path

import pytest

from keras_orthner import Document, Entity, OrthnerError, Passage
from keras_orthner.commands.main import main
from keras_orthner.formats import write_documents

TEXT = "On goutIt hurts. Aspirin helps, e.g. in gout."
SPANS = ((3, 7), (10, 24), (40, 44))
DOCUMENTS = [
    Document("empty", ""),
    Document(
        "1",
        TEXT,
        [Entity(start, end, "X", TEXT[start:end]) for start, end in SPANS],
        [Passage(0, 7, "title"), Passage(7, 17, "abstract")],
        meta={"year": 2020, "label": ["a", "é"], "=a,b": "=1"},
    ),
    Document("2", " ", [Entity(0, 1, "X", " ")], meta={"year": "n.d."}),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return [row[6:] for row in csv.reader(file)]


def test_sentences_and_sections():
    write_documents(DOCUMENTS, "a.csv", sentence=True, section=True)
    assert rows_of("a.csv") == [
        ["sentence_number", "sentence", "section"],
        ["1", "On gout", "title"],
        ["2", "It hurts. Aspirin helps, e.g. in gout.", "abstract"],
        ["3", "Aspirin helps, e.g. in gout.", ""],
        ["1", " ", ""],
    ]


def test_metadata_keeps_apart_from_the_mentions_columns_and_runs_no_formula():
    notes = Counter()
    write_documents(DOCUMENTS, "a.csv", meta=["year", "label", "=a,b", "year"], notes=notes)
    header, first, *_, last = rows_of("a.csv")
    assert header == ["year", "meta_label", "'=a,b"]
    assert (first, last) == (["2020", '["a", "é"]', "'=1"], ["n.d.", "", ""])
    assert notes["documents with no 'label' in their metadata"] == 2


def test_parquet_has_one_schema_whatever_the_values():
    parquet = pytest.importorskip("pyarrow.parquet")
    for number, document in enumerate(DOCUMENTS):
        write_documents([document], f"all/{number}.parquet", sentence=True, meta=["year"])
    table = parquet.read_table("all").to_pydict()
    assert table["year"] == ["2020"] * 3 + ["n.d."]
    assert table["sentence_number"] == [1, 2, 3, 1]


def test_only_a_table_takes_them():
    with pytest.raises(OrthnerError, match="--section adds to a table of mentions"):
        write_documents(DOCUMENTS, "a.jsonl", section=True)
    assert not Path("a.jsonl").exists()


def test_the_commands_and_a_folders_record(capsys):
    def orthner(words, status=0):
        assert main(words.split()) == status
        return capsys.readouterr().err

    write_documents(DOCUMENTS, "a.jsonl")
    orthner("convert a.jsonl --output a.csv --meta year --section")
    assert rows_of("a.csv")[:2] == [["section", "year"], ["title", "2020"]]

    Path("in.csv").write_text("title,abstract,year\nWe,Cisplatin helps.,1999\n", encoding="utf-8")
    command = "tag in.csv --threads 1 --output out/"
    assert "--sentence adds to a table" in orthner(f"{command} --sentence", 2)
    assert not Path("out").exists()
    orthner(f"{command} --to csv --sentence --meta year")
    assert rows_of("out/in.csv")[1:] == [["2", "Cisplatin helps.", "1999"]]
    assert "1 finished earlier" in orthner(f"{command} --to csv --sentence --meta year")
    assert "made with --sentence." in orthner(f"{command} --to csv --meta year", 2)
    assert 'made with --meta ["year"]' in orthner(f"{command} --to csv --sentence", 2)
