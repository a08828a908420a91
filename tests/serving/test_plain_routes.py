"""The routes that TensorFlow Serving lacks, and the metrics."""

import json

import pytest

from keras_orthner.formats import read_documents
from keras_orthner.stored import MAX_CHARACTERS
from serving.embedded import limits
from serving.embedded.documents import tag_json
from serving.embedded.memory import Memory
from serving.embedded.refusal import Refusal
from serving.embedded.steps import finish
from serving.embedded.version import Version
from tests.serving.harness import NAME, scores, spans, wait_until

TAG = f"{NAME}:tag"
TEXTS = ["BRCA1 mutations cause breast cancer.", "", "\U0001d6fd cells\u2028in diabetes"]


def tag(server, **body):
    status, lines = server.http(f"/v1/models/{TAG}", body)
    assert status == 200, lines
    return lines


@pytest.mark.parametrize("options", [{}, {"labels": ["Disease"]}, {"min_score": 0.9}])
def test_it_gives_the_documents_of_local_tagging(embedded, local, tmp_path, options):
    texts = [*TEXTS, *["Aspirin eased asthma.".rjust(100_000)] * 2]  # more than one piece
    (tmp_path / "reply.jsonl").write_bytes(tag(embedded, texts=texts, **options))
    found, expected = list(read_documents([tmp_path / "reply.jsonl"])), local.tag(texts, **options)
    assert [(d.id, d.text) for d in found] == [(d.id, d.text) for d in expected]
    assert spans(found) == spans(expected)
    assert scores(found) == pytest.approx(scores(expected), abs=1e-4)


def test_no_mention_reaches_the_highest_score(embedded):
    assert json.loads(tag(embedded, texts=TEXTS[:1]))["entities"]
    assert not json.loads(tag(embedded, texts=TEXTS[:1], min_score=1))["entities"]


def test_no_texts_give_no_lines(embedded):
    assert tag(embedded, texts=[]) == b""


def test_link_gives_concepts(embedded):
    entities = json.loads(tag(embedded, texts=TEXTS[:1], link=True))["entities"]
    (cancer,) = [entity for entity in entities if entity["text"] == "breast cancer"]
    assert [concept["id"] for concept in cancer["concepts"]] == ["MESH:D001943"]


MISTAKES = {
    "no texts": ({"instances": ["a"]}, '"texts"'),
    "a bare text": ({"texts": "gout"}, "a list of strings"),
    "a number": ({"texts": [1]}, "a list of strings"),
    "an unknown option": ({"texts": [], "minscore": 1}, '"minscore" is no option'),
    "a high score": ({"texts": [], "min_score": 2}, "from 0 to 1"),
    "a score in words": ({"texts": [], "min_score": "high"}, "from 0 to 1"),
    "an unknown label": ({"texts": [], "labels": ["Planet"]}, "no label 'Planet'"),
    "a bare label": ({"texts": [], "labels": "Gene"}, '"labels" must be a list'),
    "link in words": ({"texts": [], "link": "no"}, "true or false"),
    "a long text": ({"texts": ["", "a" * (MAX_CHARACTERS + 1)]}, "Text 2 has 1,000,001"),
    "a surrogate": ({"texts": ["\ud800"]}, "Text 1 holds half"),
    "too many values": (b"," * (limits.MAX_VALUES + 1), f"{limits.MAX_VALUES:,}"),
    "not JSON": (b"gout", "not JSON"),
}


@pytest.mark.parametrize(("body", "message"), MISTAKES.values(), ids=list(MISTAKES))
def test_mistake(embedded, body, message):
    status, reply = embedded.rest(TAG, body)
    assert status == 400 and message in reply["error"]


def test_a_body_with_a_byte_order_mark(embedded):
    body = json.dumps({"texts": TEXTS}).encode("utf-8-sig")
    assert embedded.http(f"/v1/models/{TAG}", body) == (200, tag(embedded, texts=TEXTS))


def test_health(embedded):
    status, body = embedded.http("/health")
    assert (status, json.loads(body)) == (200, {"model": NAME, "version": 1})


def test_metrics_count_requests_by_their_status(embedded):
    def counts():
        return [
            embedded.metric("orthner_requests_total", api="tag", status="NOT_FOUND"),
            embedded.metric("orthner_requests_total", api="tag", status="OK"),
            embedded.metric("orthner_request_seconds_count", api="tag"),
        ]

    before = counts()
    assert embedded.rest("other:tag", {"texts": []})[0] == 404
    tag(embedded, texts=TEXTS)
    wait_until(lambda: counts() == [count + 1 for count in before])
    assert embedded.metric("orthner_model_version") == 1


def test_its_reply_is_bounded(export, monkeypatch):
    version, body = Version(1, export), bytearray(json.dumps({"texts": TEXTS}).encode())
    with Memory().share() as share:
        size = sum(map(len, finish(tag_json(body.copy(), version, share))))
    monkeypatch.setattr(limits, "MAX_REPLY_BYTES", size - 1)
    with Memory().share() as share, pytest.raises(Refusal, match=f"limit of {size - 1:,} bytes"):
        finish(tag_json(body, version, share))
