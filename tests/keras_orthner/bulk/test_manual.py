import re
from pathlib import Path

import pytest

from keras_orthner import Concept, Document, Entity
from keras_orthner.formats import write_documents
from tests.support import ROOT

duckdb = pytest.importorskip("duckdb")
MANUAL = (ROOT / "docs/bulk.md").read_text(encoding="utf-8")
NEWEST, DISEASES = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
GOUT, CANCER = Concept("MESH:D006073", "Gout"), Concept("MESH:D009369", "Neoplasms")
BRCA1, BRCA2 = Concept("NCBIGene:672", "BRCA1"), Concept("NCBIGene:675", "BRCA2")
CONCEPTS = {
    "BRCA1": [BRCA1],
    "BRCA1/2": [BRCA1, BRCA2],
    "gout": [GOUT],
    "cancer": [CANCER],
    "gout/tumours": [GOUT, CANCER],
}


def citation(id, gene, *diseases):
    text = " ".join((gene, *diseases))
    labels = {gene: "Gene", **dict.fromkeys(diseases, "Disease")}
    entities = [
        Entity(*m.span(), labels[m[0]], m[0], 0.5, concepts=CONCEPTS.get(m[0], ()))
        for m in re.finditer(r"\S+", text)
    ]
    return Document(id, text, entities)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_diseases_named_with_a_gene():
    pytest.importorskip("pyarrow")
    first = [citation("1", "BRCA1", "gout", "gout/tumours"), citation("2", "p53", "gout")]
    write_documents(first, Path("mentions/n1.parquet"), concept_columns=True)
    second = [citation("3", "BRCA1/2", "cancer", "quuxitis")]
    write_documents(second, Path("mentions/n2.parquet"), concept_columns=True)
    assert duckdb.sql(DISEASES).fetchall() == [(*CANCER[:2], 2), (*GOUT[:2], 1)]


def test_the_newest_of_each_citation():
    write_documents([citation("1", "p53"), citation("2", "p21")], Path("tagged/n1.jsonl"))
    write_documents([citation("1", "BRCA1")], Path("tagged/n2.jsonl"))
    found = {id: entities[0]["text"] for id, entities in duckdb.sql(NEWEST).fetchall()}
    assert found == {"1": "BRCA1", "2": "p21"}
