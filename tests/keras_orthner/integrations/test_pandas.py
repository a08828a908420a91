import re
from pathlib import Path

import pytest

from keras_orthner import Document, Entity, Linker, OrthnerError, Tagger
from keras_orthner.integrations.pandas import tag_frame, to_frame
from keras_orthner.stored import MAX_CHARACTERS
from tests.linking import isolate
from tests.support import ROOT

pandas = pytest.importorskip("pandas")
DRUG, BOTH = "We gave cisplatin.", "It was late. Cisplatin treats ovarian cancer."
COLUMNS = ["start", "end", "label", "text", "score"]
MANUAL = (ROOT / "docs/pandas.md").read_text(encoding="utf-8")
TOGETHER, FROM_A_COLUMN = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
EXPORT = """\
PMID- 1
DP  - 2019 Mar
TI  - Cisplatin in ovarian cancer.
AB  - Cisplatin is given for ovarian cancer. Aspirin was not allowed. Some
      patients had asthma.

PMID- 2
DP  - 2021
TI  - Ovarian carcinoma that is treated with cisplatin.

PMID- 3
TI  - Metformin in type 2 diabetes.
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "cache")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load()


def test_the_manual_goes_from_an_export_to_what_occurs_together():
    assert len(TOGETHER.splitlines()) <= 15
    Path("pubmed.txt").write_text(EXPORT, encoding="utf-8")
    exec(TOGETHER, names := {})
    assert list(names["together"].items()) == [
        (("Cisplatin", "Ovarian Neoplasms"), 2),
        (("Metformin", "Diabetes Mellitus, Type 2"), 1),
    ]
    assert names["pairs"].groupby("year")["id"].nunique().to_dict() == {2019: 1, 2021: 1}


def test_the_manual_tags_a_column():
    Path("papers.csv").write_text(f"pmid,abstract,year\n7,,1999\n8,{DRUG},2000\n", encoding="utf-8")
    exec(FROM_A_COLUMN, names := {})
    assert names["mentions"][["text", "year"]].to_records().tolist() == [(8, "cisplatin", 2000)]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_the_index_is_kept_and_missing_values_give_no_rows(tagger, dtype):
    texts = [None, BOTH, float("nan"), pandas.NA, "", DRUG]
    index = pandas.MultiIndex.from_arrays([list("abcdeb"), [1] * 6], names=["site", "visit"])
    column = pandas.Series(texts, index, dtype)
    found = tag_frame(column, tagger=tagger)
    assert list(found.columns) == COLUMNS and found.index.names == ["site", "visit"]
    assert list(found.index) == [("b", 1)] * 3
    wanted = [entity for document in tagger.tag([BOTH, DRUG]) for entity in document.entities]
    assert list(found.itertuples(index=False, name=None)) == wanted
    for nothing in (column[:1], column[:0]):
        empty = tag_frame(nothing, tagger=tagger)
        assert empty.empty and empty.dtypes.equals(found.dtypes)


def test_sections_sentences_ids_and_other_columns(tagger):
    frame = pandas.DataFrame(
        {
            "title": [DRUG, None],
            "abstract": [None, BOTH],
            "day": pandas.to_datetime(["2020-01-01", None]),
            "label": [1, 2],
        },
        index=[5, 5],
    )
    found = tag_frame(
        frame,
        ["title", "abstract"],
        tagger=tagger,
        linker=Linker.load(),
        labels=["Chemical"],
        sentence=True,
        section=True,
        meta=["day", "label"],
    )
    assert found.drop(columns=[*COLUMNS, "day", "concept_id"]).to_dict("list") == {
        "concept_name": ["Cisplatin"] * 2,
        "sentence_number": [1, 2],
        "sentence": [DRUG, "Cisplatin treats ovarian cancer."],
        "section": ["title", "abstract"],
        "meta_label": [1, 2],
    }
    assert found["day"].equals(frame["day"])


def test_a_term_lists_ids_are_columns():
    Path("a.csv").write_text("name,label,id\ngave,Verb,V:1\n", encoding="utf-8")
    found = tag_frame(pandas.Series([DRUG]), tagger=Tagger.load(terms=["a.csv"]), labels=["Verb"])
    assert list(found["concept_id"]) == ["V:1"]


def test_a_bad_cell_is_named_by_its_index(tagger):
    column, errors = pandas.Series({"a": 4, "b": "x" * (MAX_CHARACTERS + 1), "c": DRUG}), {}
    with pytest.raises(OrthnerError, match="Row a holds a value of type int"):
        tag_frame(column, tagger=tagger)
    found = tag_frame(column, tagger=tagger, on_error=lambda d, e: errors.update({d.id: e}))
    assert (sorted(errors), list(found.index)) == (["a", "b"], ["c"])
    with pytest.raises(OrthnerError, match=r"named 'text'\. Choose from \['note'\]"):
        tag_frame(column.to_frame("note"), tagger=tagger)


def test_documents_as_a_frame():
    gout = [Entity(0, 4, "Disease", "gout")]
    documents = [Document("a", "gout", gout, meta={"year": 2020}), Document("b", "gout", gout)]
    found = to_frame(iter(documents), meta=["year"])
    assert list(found.columns) == ["id", *COLUMNS, "year"] == list(to_frame([], meta=["year"]))
    assert list(found["id"]) == ["a", "b"] and str(found["year"].tolist()) == "[2020, <NA>]"


def test_the_tagger_refuses_a_whole_frame_and_reports_missing_values(tagger):
    with pytest.raises(TypeError, match="Give a column"):
        tagger.tag(pandas.DataFrame({"text": [DRUG]}))
    column, errors = pandas.Series([None, DRUG, float("nan"), pandas.NA]), {}
    tagged = tagger.tag(column, on_error=lambda d, e: errors.update({d.id: str(e)}))
    assert [document.id for document in tagged] == ["2"] and list(errors) == ["1", "3", "4"]
    with pytest.raises(TypeError, match="Item 1 is None"):
        tagger.tag(column)
