"""The shipped model: that it is every default, and what it finds."""

import json
import textwrap

import pytest

from keras_orthner import Tagger
from keras_orthner.labels import labels_of
from keras_orthner.scoring import score
from keras_orthner.stored import find_export
from serving.client import connect
from tests.serving.harness import NAME, Server
from tests.support import run_module
from train.corpora import load_corpus

TEXT = "Germline mutations in BRCA1 raise the risk of ovarian cancer, which responds to cisplatin."
MENTIONS = [("BRCA1", "Gene"), ("ovarian cancer", "Disease"), ("cisplatin", "Chemical")]


@pytest.fixture(scope="module")
def tagger():
    with Tagger.load() as tagger:
        yield tagger


def mentions(tagger, text):
    return [(entity.text, entity.label) for entity in tagger.tag([text])[0].entities]


def test_it_is_the_default_in_python_and_of_the_command(tagger):
    assert mentions(tagger, TEXT) == MENTIONS
    result = run_module("keras_orthner", "tag", "--text", TEXT, "--to", "jsonl", check=True)
    assert [(e["text"], e["label"]) for e in json.loads(result.stdout)["entities"]] == MENTIONS


def test_it_is_the_default_of_the_server():
    with Server(None) as server, connect(server.target, NAME) as served:
        assert mentions(served, TEXT) == MENTIONS


def test_it_is_the_default_to_publish(tmp_path):
    run_module("export.saved_model", "--to", tmp_path, check=True)
    graph = "saved_model.pb"
    assert (tmp_path / "1" / graph).read_bytes() == (find_export() / graph).read_bytes()


def test_it_reads_wrapped_lines_and_capitals(tagger):
    wrapped = mentions(tagger, textwrap.fill(TEXT, 56))
    assert wrapped == [MENTIONS[0], ("ovarian\ncancer", "Disease"), MENTIONS[2]]
    assert mentions(tagger, TEXT.upper()) == [(text.upper(), label) for text, label in MENTIONS]


def test_its_files_stay_small():
    sizes = [path.stat().st_size for path in find_export().rglob("*") if path.is_file()]
    assert max(sizes) < 25e6
    assert sum(sizes) < 40e6


@pytest.mark.parametrize(("corpus", "floor"), [("ncbi", 87), ("bc5cdr", 88), ("bc2gm", 81)])
def test_its_dev_scores_hold(shared, monkeypatch, tagger, corpus, floor):
    monkeypatch.setenv("ORTHNER_DATA", str(shared / "corpora"))
    gold = load_corpus(corpus).dev
    assert score(gold, tagger.tag(gold, labels=labels_of(gold))).f1 > floor
