import json

import pytest

from keras_orthner import Document, Entity, OrthnerError, Passage
from keras_orthner.documents import Concept
from keras_orthner.formats import write_documents
from tests.keras_orthner.formats.samples import spans


def test_the_stored_shape(tmp_path):
    found = Entity(0, 5, "Gene", "BRCA1", 0.99)
    gold = Entity(0, 1, "X", "β")
    documents = [
        Document("1", "BRCA1", (found,)),
        Document("2", "β\u2028", (gold,), (Passage(0, 1, "title"),), ((0, 1),), {"year": 2020}),
    ]
    write_documents(documents, tmp_path / "out")
    first, second = (tmp_path / "out").read_text(encoding="utf-8").splitlines()
    assert first == (
        '{"id": "1", "text": "BRCA1", "entities": '
        '[{"start": 0, "end": 5, "label": "Gene", "text": "BRCA1", "score": 0.99}]}'
    )
    assert json.loads(second) == {
        "id": "2",
        "text": "β\u2028",
        "entities": [{"start": 0, "end": 1, "label": "X", "text": "β"}],
        "passages": [{"start": 0, "end": 1, "type": "title"}],
        "tokens": [[0, 1]],
        "meta": {"year": 2020},
    }


def test_offsets_are_code_points(read):
    (document,) = read(
        "a", '{"text": "\\ud835\\udefd cells in diabetes", "label": [[11, 19, "X"]]}'
    )
    assert document.entities == (Entity(11, 19, "X", "diabetes"),)


def test_doccano_relation_export(read):
    record = {"text": "gout", "entities": [{"start_offset": 0, "end_offset": 4, "label": "X"}]}
    assert spans(read("a", json.dumps(record))[0]) == [(0, 4, "X")]


def test_other_keys_become_metadata(read):
    row = '{"ID": 0, "Text": "gout", "label": ["rare"], "tokens": ["go", "ut"], "dose": NaN}'
    meta = {"label": ["rare"], "tokens": ["go", "ut"], "dose": None}
    assert read("a", row) == [Document("0", "gout", meta=meta)]


def test_named_keys_are_joined(read):
    row = '{"pmid": 7, "title": "Gout", "abstract": "It hurts."}'
    (document,) = read("a", row, text_columns=["title", "abstract"], id_column="pmid")
    assert (document.id, document.text) == ("7", "Gout It hurts.")
    assert document.passages == (Passage(0, 4, "title"), Passage(5, 14, "abstract"))


def test_concepts_are_written_and_read_again(tmp_path, read):
    concepts = (Concept("MESH:D001943", "Breast Neoplasms", 0.0), Concept("MESH:D010051"))
    mention = Entity(0, 6, "Disease", "cancer", concepts=concepts)
    write_documents([Document("1", "cancer", [mention])], tmp_path / "out")
    written = (tmp_path / "out").read_text()
    assert json.loads(written)["entities"][0]["concepts"] == [
        {"id": "MESH:D001943", "name": "Breast Neoplasms", "score": 0.0},
        {"id": "MESH:D010051"},
    ]
    assert read("a", written)[0].entities[0].concepts == concepts


@pytest.mark.parametrize("concept", [7, "", {"name": "Gout"}, {"id": "X:1", "score": 2}])
def test_a_bad_concept_is_an_error(read, concept):
    mention = {"start": 0, "end": 4, "label": "X", "concepts": [concept]}
    with pytest.raises(OrthnerError, match="is not a concept"):
        read("a", json.dumps({"text": "gout", "entities": [mention]}))


def test_unknown_keys_of_mentions_and_concepts_are_counted(read, notes):
    concept = {"id": "X:1", "source": "a"}
    mention = {"start": 0, "end": 4, "label": "X", "negated": True, "concepts": [concept]}
    read("a", json.dumps({"text": "gout", "entities": [mention, mention]}))
    assert notes == {
        "mentions whose 'negated' was left out": 2,
        "concepts whose 'source' was left out": 2,
    }


def test_spans_under_an_unknown_key_are_noted(read, notes):
    assert not read("a", '{"text": "gout", "found": [{"start": 0, "end": 4}]}')[0].entities
    assert notes == {"records whose spans in 'found' were kept as metadata": 1}


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("[]", []),
        ('[{"text": "gout"}, {"text": "flu"}]', ["gout", "flu"]),
        ('[{"text": "gout"}]\n\ufeff[{"text": "flu"}]', ["gout", "flu"]),
        ('{\n  "text": "gout"\n}\n{\n  "text": "flu"\n}\n', ["gout", "flu"]),
        ('["gout", "flu"]', ["gout", "flu"]),
        ('[["gout", {"entities": [[0, 4, "X"]]}]]', ["gout"]),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
def test_json_in_any_layout(read, name, content, texts):
    assert [document.text for document in read(name, content)] == texts


@pytest.mark.parametrize("shift", range(0, 48, 3))
def test_an_array_is_read_across_the_ends_of_its_blocks(read, shift):
    records = [{"text": "x" * (65_480 + shift)}, {"text": "𝛽", "a": [True, -1.5e-7, None]}] * 2
    documents = read("a.json", json.dumps(records))
    assert [{"text": document.text, **document.meta} for document in documents] == records
