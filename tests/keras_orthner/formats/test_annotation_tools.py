import json

import pyarrow
import pytest
from pyarrow import parquet

from keras_orthner import Document, Entity, OrthnerError, Passage
from keras_orthner.formats import read_documents, write_documents
from tests.keras_orthner.formats.samples import spans

TEXT = "Urate causes gout."
SPANS = [(0, 5, "Chemical"), (13, 17, "Disease")]
WORDS = ["Urate", "causes", "gouty", "arthritis", "."]
TAGS = ["B-Chemical", "O", "B-Disease", "I-Disease", "O"]


def value(start, end, label, text=None):
    return {"start": start, "end": end, "labels": [label], "text": text or TEXT[start:end]}


def annotation(*values, to_name="text", **more):
    return {"result": [{"type": "labels", "to_name": to_name, "value": v} for v in values], **more}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


VALUES = [value(*span) for span in SPANS]
LABEL_STUDIO = {
    "JSON": {"id": 7, "data": {"text": TEXT}, "annotations": [annotation(*VALUES)]},
    "before 1.0": {"id": 7, "data": {"text": TEXT}, "completions": [annotation(*VALUES)]},
    "another key": {"id": 7, "data": {"note": TEXT}, "annotations": [annotation(*VALUES)]},
    "through pandas": {"id": 7.0, "text": TEXT, "label": [{**VALUES[0], "end": 5.0}, VALUES[1]]},
    "JSON-MIN": {"id": 7, "text": TEXT, "label": VALUES, "annotator": 1, "annotation_id": 1},
    "JSON-MIN, another tag": {"id": 7, "text": TEXT, "entities": VALUES},
}


@pytest.mark.parametrize("export", LABEL_STUDIO)
def test_label_studio(read, notes, export):
    (document,) = read("a.json", json.dumps([LABEL_STUDIO[export]]), annotated=True)
    assert (document.id, document.text, spans(document), document.meta) == ("7", TEXT, SPANS, {})
    assert not notes


def test_only_what_a_person_submitted_is_gold(read, notes):
    data, first, last = {"text": TEXT}, annotation(VALUES[0]), annotation(VALUES[1])
    tasks = [
        {"data": data, "annotations": [first, last, annotation(was_cancelled=True)]},
        {"data": data, "annotations": [{**first, "ground_truth": True}, last]},
        {"data": data, "annotations": [annotation()], "predictions": [first]},
        {"data": data, "annotations": [annotation(was_cancelled=True)]},
        {"data": data, "annotations": [], "predictions": [first]},
    ]
    documents = read("a.json", json.dumps(tasks), annotated=True)
    assert list(map(spans, documents)) == [SPANS[1:], SPANS[:1], []]
    assert list(notes.values()) == [2, 1, 1]
    with pytest.raises(OrthnerError, match="accepted by a person"):
        read("a.json", json.dumps(tasks[3:]), annotated=True)


@pytest.mark.parametrize(
    ("text", "given", "mention"),
    [
        ("𝛽 in gout", (5, 9, "gout"), "gout"),
        ("𝛽 in gout", (6, 10, "gout"), "gout"),
        ("a\r\nb\r\ngout.", (4, 8, "gout"), "gout"),
        ("lung\ncancer", (0, 11, "lung\\ncancer"), "lung\ncancer"),
    ],
)
def test_label_studio_counts_and_quotes_in_several_ways(read, text, given, mention):
    task = {"text": text, "label": [value(given[0], given[1], "X", given[2])]}
    assert read("a.json", json.dumps([task]))[0].entities[0].text == mention


def test_each_text_of_a_task_has_its_own_offsets(read):
    results = annotation(*VALUES, to_name="body")
    task = json.dumps([{"data": {"title": "Gout", "body": TEXT}, "annotations": [results]}])
    (document,) = read("a.json", task, text_columns=["title", "body"])
    assert [entity.text for entity in document.entities] == ["Urate", "gout"]
    assert not read("a.json", task, text_columns=["title"])[0].entities


def test_tag_correct_and_read_as_gold(read, tmp_path):
    found = [Entity(0, 5, "Gene", "Urate", 0.6), Entity(13, 17, "Disease", "gout", 0.9)]
    tagged = Document("PMC1", TEXT, found, [Passage(0, 18, "title")], meta={"year": 2020})
    write_documents([tagged], tmp_path / "tasks.json", format="label-studio")
    (task,) = json.loads((tmp_path / "tasks.json").read_text())
    (prediction,) = task["predictions"]
    assert prediction["score"] == 0.6
    assert prediction["result"][1] == {
        "id": "m2",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": VALUES[1],
        "score": 0.9,
    }
    prediction["result"][0]["value"]["labels"] = ["Chemical"]
    gold = [Entity(start, end, label, TEXT[start:end]) for start, end, label in SPANS]
    full = {**task, "id": 1, "annotations": [{"result": prediction["result"]}]}
    minimal = {**task["data"], "id": 1, "label": VALUES}
    for export in (full, minimal):
        assert read("a.json", json.dumps([export]), annotated=True) == [
            Document("PMC1", TEXT, gold, tagged.passages, meta=tagged.meta)
        ]


def test_prodigy_keeps_what_was_accepted(read, notes):
    marked = [{"start": s, "end": e, "label": label, "token_start": 0} for s, e, label in SPANS]
    tokens = [{"text": "Urate", "start": 0, "end": 5, "id": 0}]
    content = lines(
        {"text": TEXT, "spans": marked, "tokens": tokens, "answer": "accept"},
        {"text": TEXT, "spans": marked, "answer": "reject"},
        {"text": TEXT, "answer": "ignore"},
        {"text": TEXT, "answer": "accept"},
        {"text": TEXT, "spans": [marked[0], {**marked[1], "answer": "reject"}]},
    )
    documents = read("a.jsonl", content, annotated=True)
    assert list(map(spans, documents)) == [SPANS, [], SPANS[:1]]
    assert documents[0].tokens == ((0, 5),)
    assert list(notes.values()) == [2, 1]


@pytest.mark.parametrize(("words", "tags"), [("tokens", "ner_tags"), ("words", "ner")])
def test_tokens_and_tags_read_as_conll(read, words, tags):
    conll = "".join(f"{word}\t{tag}\n" for word, tag in zip(WORDS, TAGS, strict=True))
    assert read("a.jsonl", lines({words: WORDS, tags: TAGS})) == read("a.conll", conll)


def test_numbered_tags_are_never_guessed(read):
    content = lines({"tokens": WORDS, "ner_tags": [0, 0, 1, 2, 0]})
    with pytest.raises(OrthnerError, match="--tag-names"):
        read("a.jsonl", content)
    with pytest.raises(OrthnerError, match="the tag 2 has no name"):
        read("a.jsonl", content, tag_names=["O", "B-X"])
    assert spans(read("a.jsonl", content, tag_names=["O", "B-X", "I-X"])[0]) == [(13, 28, "X")]


def test_a_text_beside_the_tokens_is_kept(read):
    text = "Urate  causes gouty\narthritis."
    (document,) = read("a.jsonl", lines({"text": text, "tokens": WORDS, "ner_tags": TAGS}))
    assert (document.text, spans(document)) == (text, [(0, 5, "Chemical"), (14, 29, "Disease")])


def test_tokens_and_tags_are_written_a_sentence_to_a_line(tmp_path):
    document = Document("7", "Flu. It spreads", [Entity(0, 3, "Disease", "Flu")])
    write_documents([document], tmp_path / "out", format="hugging-face")
    assert (tmp_path / "out").read_text() == lines(
        {"id": "7-1", "tokens": ["Flu", "."], "ner_tags": ["B-Disease", "O"]},
        {"id": "7-2", "tokens": ["It", "spreads"], "ner_tags": ["O", "O"]},
    )


def test_parquet_from_hugging_face_names_its_own_tags(read, tmp_path):
    label = {"names": ["O", "B-X", "I-X"], "_type": "ClassLabel"}
    info = {"info": {"features": {"ner_tags": {"feature": label, "_type": "Sequence"}}}}
    table = pyarrow.table({"id": ["0"], "tokens": [WORDS], "ner_tags": [[0, 0, 1, 2, 0]]})
    named = table.replace_schema_metadata({"huggingface": json.dumps(info)})
    for name, content in (("named", named), ("bare", table)):
        parquet.write_table(content, tmp_path / name)
    (document,) = read_documents([tmp_path / "named"], annotated=True)
    assert (document.id, spans(document)) == ("0", [(13, 28, "X")])
    with pytest.raises(OrthnerError, match="--tag-names"):
        list(read_documents([tmp_path / "bare"]))
