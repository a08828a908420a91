"""The shipped model: that it is every default, and what it finds."""

import json
import textwrap

import pytest

from keras_orthner import Tagger
from keras_orthner.formats import read_documents
from keras_orthner.labels import labels_of
from keras_orthner.scoring import score
from keras_orthner.stored import find_export
from serving.client import connect
from tests.serving.harness import NAME, Server
from tests.support import run_module
from train.corpora import load_corpus

TEXT = "Germline BRCA1 mutations raise the risk of ovarian cancer, which responds to cisplatin."
MENTIONS = [("BRCA1", "Gene"), ("ovarian cancer", "Disease"), ("cisplatin", "Chemical")]
# None of these is ever training text.
EXAMPLES = {
    "Aspirin eased her gout.": {"Aspirin": "Chemical", "gout": "Disease"},
    "She has had gout since May.": {"gout": "Disease"},
    "BRCA1 mutations cause breast cancer.": {"BRCA1": "Gene", "breast cancer": "Disease"},
    "Germline BRCA1 mutations raise the risk of ovarian cancer.": dict(MENTIONS[:2]),
    "Type 2 diabetes is common. Patients with type 2 diabetes received metformin.": {
        "Type 2 diabetes": "Disease",
        "Patients": "Species",
        "type 2 diabetes": "Disease",
        "metformin": "Chemical",
    },
    "Levels of tumour necrosis factor and of a receptor tyrosine kinase rose.": {
        "tumour necrosis factor": "Gene",
        "receptor tyrosine kinase": "Gene",
    },
    "Mycobacterium tuberculosis causes tuberculosis.": {
        "Mycobacterium tuberculosis": "Species",
        "tuberculosis": "Disease",
    },
    "HeLa cells with the BRAF V600E mutation were injected into mice.": {
        "HeLa": "CellLine",
        "BRAF": "Gene",
        "V600E": "Variant",
        "mice": "Species",
    },
}


@pytest.fixture(scope="module")
def tagger():
    with Tagger.load() as tagger:
        yield tagger


def mentions(tagger, text, **options):
    return [(entity.text, entity.label) for entity in tagger.tag([text], **options)[0].entities]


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


MISSED = pytest.mark.xfail(reason="it misses the kinase; the model card says so", strict=True)


@pytest.mark.parametrize(
    "text", [pytest.param(text, marks=MISSED if "kinase" in text else ()) for text in EXAMPLES]
)
def test_plain_sentences(tagger, text):
    assert mentions(tagger, text) == list(EXAMPLES[text].items())


def test_the_old_labels_can_be_kept_alone(tagger):
    old = ["Disease", "Gene", "Chemical"]
    assert mentions(tagger, "Patients took aspirin.", labels=old) == [("aspirin", "Chemical")]


def test_it_reads_wrapped_lines_broken_words_and_capitals(tagger):
    wrapped = mentions(tagger, textwrap.fill(TEXT, 53))
    assert wrapped == [MENTIONS[0], ("ovarian\ncancer", "Disease"), MENTIONS[2]]
    assert mentions(tagger, TEXT.replace("cis", "cis-\n"))[2] == ("cis-\nplatin", "Chemical")
    assert mentions(tagger, TEXT.upper()) == [(text.upper(), label) for text, label in MENTIONS]


def test_it_stays_small():
    assert sum(path.stat().st_size for path in find_export().rglob("*") if path.is_file()) < 25e6


@pytest.mark.parametrize(("corpus", "floor"), [("biored", 89), ("ncbi", 83.5), ("bc5cdr", 88)])
def test_its_dev_scores_hold(shared, monkeypatch, tagger, corpus, floor):
    monkeypatch.setenv("ORTHNER_DATA", str(shared / "corpora"))
    gold = load_corpus(corpus).dev
    assert score(gold, tagger.tag(gold, labels=labels_of(gold))).f1 > floor


@pytest.mark.parametrize("name", ["covid", "new-drugs", "line-end-hyphens", "short"])
def test_names_that_any_reader_sees(shared, tagger, name):
    gold = list(read_documents([shared / "case-files" / f"{name}.jsonl"]))
    assert score(gold, tagger.tag(gold, labels=labels_of(gold))).f1 >= 90
