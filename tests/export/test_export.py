"""A real export with random weights, through its signatures and through the Tagger."""

import json
import pickle
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from export.contents import read_trained
from export.frequent_words import frequent_words
from export.signatures import Signatures
from export.writing import write_export
from keras_orthner import Document, OrthnerError, Passage, Tagger
from keras_orthner.backends.session import LoadedExport, SessionBackend
from keras_orthner.stored import DESCRIPTION
from tests.models import padded, random_model
from tests.support import assert_one_line_error, run_module

AWKWARD = [
    "Sjo\u0308gren  \ufb01brosis in \u0130zmir: TNF-\u03b1\u00a0rose.",
    "\U0001d6fd cells in diabetes and gout",
    "Low \u200c dose \u200b aspirin\x00 eased gout.\x00",
    "",
]
WORDS = ["gout", "and", "Aspirin", "BRCA1", "(", ")", "(AS)", "AS", ".", "-", "α", "\n\n"]
TEXTS = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join))


@pytest.fixture(scope="module")
def trained():
    return random_model(seed=3, document_rules=True)[1]


@pytest.fixture(scope="module")
def folder(trained, tmp_path_factory):
    return write_export(trained, tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="module")
def export(folder):
    return LoadedExport(folder)


@pytest.fixture(scope="module", params=["numpy", "tensorflow"])
def tagger(folder, request):
    return Tagger.load(folder, engine=request.param)


def assert_same_mentions(found, wanted):
    assert [e[:4] for e in found.entities] == [e[:4] for e in wanted.entities]
    scores = [entity.score for entity in wanted.entities]
    assert [entity.score for entity in found.entities] == pytest.approx(scores, abs=1e-4)


def test_offsets_in_characters_and_in_bytes(export):
    reply = export.run("serving_default", {"text": np.array([t.encode() for t in AWKWARD], object)})
    assert [count > 0 for count in reply["count"]] == [True, True, True, False]
    for row, text in enumerate(AWKWARD):
        names = ("start", "end", "byte_start", "byte_end", "mention", "score")
        mentions = list(zip(*(reply[n][row, : reply["count"][row]] for n in names), strict=True))
        assert [m[:2] for m in mentions] == sorted(m[:2] for m in mentions)
        for start, end, byte_start, byte_end, mention, score in mentions:
            assert text[start:end].encode() == text.encode()[byte_start:byte_end] == mention
            assert 0 < score <= 1


@pytest.mark.parametrize("texts", [[], [""], [" \t\n"], ["", " ", ""]])
def test_empty_input(tagger, export, texts):
    assert [(d.text, d.entities) for d in tagger.tag(texts)] == [(text, ()) for text in texts]
    reply = export.run("serving_default", {"text": np.array(texts, object)})
    assert reply["count"].tolist() == reply["status"].tolist() == [0] * len(texts)


def test_results_keep_their_order(tagger):
    texts = ["", "gout and asthma", " ", ""]
    documents = tagger.tag(texts)
    assert [(d.id, d.text) for d in documents] == list(zip("1234", texts, strict=True))
    assert [bool(d.entities) for d in documents] == [False, True, False, False]


def test_a_text_gets_the_same_mentions_in_any_company(tagger):
    text, others = "Aspirin eased gout.", ["gout and " * 100, "x" * 60, *["BRCA1 cells."] * 29]
    (alone,) = tagger.tag([text])
    assert alone.entities
    assert_same_mentions(tagger.tag([text, *others])[0], alone)
    assert_same_mentions(tagger.tag([*others, text])[-1], alone)


@given(st.lists(TEXTS, min_size=2, max_size=4))
def test_any_texts_get_the_same_mentions_together_as_alone(tagger, texts):
    for text, together in zip(texts, tagger.tag(texts), strict=True):
        assert_same_mentions(together, tagger.tag([text])[0])


@given(st.lists(st.binary(max_size=12), max_size=4))
def test_no_bytes_make_it_fail(export, texts):
    reply = export.run("serving_default", {"text": np.array(texts, object)})
    valid = [text.decode(errors="replace").encode() == text for text in texts]
    assert reply["status"].tolist() == [0 if ok else 2 for ok in valid]


@given(st.lists(st.lists(st.sampled_from([*WORDS, ""]), max_size=8), min_size=1, max_size=4))
def test_tags_are_always_a_valid_sequence(export, sentences):
    reply = export.run("tokens", padded(sentences, filler="gout"))
    for sentence, tags in zip(sentences, reply["tag"], strict=True):
        for task in tags.T:
            assert all(task[: len(sentence)])
            assert not any(task[len(sentence) :])
            assert re.fullmatch(rb"(O |S-\w+ |B-(\w+) (I-\2 )*E-\2 )* *", b" ".join(task) + b" ")


def test_huge_tokens_and_endless_sentences_are_tagged_to_their_end(tagger):
    huge = "ACGT" * 75_000 + " gout and asthma" * 5
    endless = "gout and " * 5_000 + "asthma"
    documents = tagger.tag([huge, *["gout"] * 50, "-" * 30_000, "a." * 15_000, endless])
    assert documents[0].entities[-1].start > 300_000
    assert documents[-1].entities[-1].end > len(endless) - 30


def test_the_limit_of_a_text(tagger, export):
    longest = "é" * 999_984 + " gout and asthma"
    assert tagger.tag([longest])[0].entities
    with pytest.raises(OrthnerError, match=r"Document 2 has 1,000,001 .* limit is 1,000,000"):
        tagger.tag(["gout", longest + "."])
    texts = np.array([(longest + ".").encode(), b"\xff", b"gout and asthma"], object)
    reply = export.run("serving_default", {"text": texts})
    assert reply["status"].tolist() == [1, 2, 0]
    assert [count > 0 for count in reply["count"]] == [False, False, True]


def test_a_bad_document_can_be_reported_and_left_out(tagger):
    refused = []
    documents = tagger.tag(["\ud800", "gout"], on_error=lambda d, e: refused.append(str(e)))
    assert [document.id for document in documents] == ["2"]
    assert refused == ["Document 1 is not valid Unicode. Read it in the encoding it was saved in."]


@pytest.mark.parametrize("gap", ["", " ", "\n"])
def test_a_passage_ends_a_sentence(tagger, gap):
    title, body = "Aspirin eased gout in cells and in BRCA1", "asthma eased"
    start = len(title + gap)
    passages = [Passage(0, len(title)), Passage(start, start + len(body))]
    (whole,) = tagger.tag([Document("x", title + gap + body, passages=passages)])
    (apart,) = tagger.tag([f"{title}\n\n{body}"])
    assert [e[2:] for e in whole.entities] == [e[2:] for e in apart.entities]
    assert any(entity.start >= start for entity in whole.entities)


def test_filters(tagger):
    (document,) = tagger.tag([" ".join(AWKWARD)])
    middle = sorted(entity.score for entity in document.entities)[len(document.entities) // 2]
    (kept,) = tagger.tag([document], min_score=middle, labels=["Gene", "Disease"])
    wanted = tuple(e for e in document.entities if e.score >= middle and e.label != "Chemical")
    assert kept.entities == wanted != ()
    with pytest.raises(
        OrthnerError, match=r"no label 'gene'\. Choose from Chemical, Disease, Gene"
    ):
        tagger.tag(["gout"], labels=["gene"])


def test_bad_rows_of_tokens_and_of_ids_get_a_status(export):
    tokens = np.array([[b"gout", b"\xff"], [b"gout", b"\xff"], [b"a", b"b"], [b"a", b"b"]], object)
    reply = export.run("tokens", {"tokens": tokens, "length": [1, 2, 3, -1]})
    assert reply["status"].tolist() == [0, 2, 2, 2]

    inputs = {name: np.ones((4, 2), "int32") for name in ("word", "orth_word", "char_length")}
    inputs |= {name: np.ones((4, 2, 3), "int32") for name in ("char", "orth_char")}
    inputs["word"][1, 0], inputs["char"][2, 1, 0], inputs["char_length"][3, 0] = 99, -4, 4
    reply = export.run("features", {**inputs, "length": [2] * 4})
    assert reply["status"].tolist() == [0, 2, 2, 2]
    assert [bool(row.any()) for row in reply["encoding"]] == [True, False, False, False]


def test_tabled_words_get_the_answers_of_computed_ones(tf, trained, folder, tmp_path):
    sentences = [["gout"], ["Aspirin", "eased", "ASTHMA", "in", "unheard", "cells", "."]]
    tabled = frequent_words(trained.config, trained.vocabularies)
    assert [word for word in sentences[1] if word not in tabled] == ["ASTHMA", "unheard"]
    other = random_model(seed=4)[1]
    # Both are loaded before either answers: each must have a table of its own.
    loaded = [tf.saved_model.load(str(path)) for path in (folder, write_export(other, tmp_path))]
    for model, export in zip((trained, other), loaded, strict=True):
        graph = Signatures(model)
        for batch in (sentences, sentences[:1]):
            tokens = {name: tf.constant(value) for name, value in padded(batch).items()}
            found, wanted = export.signatures["tokens"](**tokens), graph.tokens(**tokens)
            np.testing.assert_array_equal(found["tag"], wanted["tag"])
            np.testing.assert_allclose(found["score"], wanted["score"], atol=1e-4)


def test_it_holds_core_ops_only(folder):
    graph = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
    assert "HashTableV2" in {node.op for node in nodes}
    assert not [node.op for node in nodes if re.search("Addons|PyFunc|Xla", node.op)]
    assert not [node.name for node in nodes if "_XlaMustCompile" in node.attr]


def test_it_answers_in_the_cpp_loader(shared, folder):
    tagger = Tagger.load(folder)
    texts = [AWKWARD[0], AWKWARD[1], ""]
    command = [sys.executable, shared / "tools/c_loader.py", folder, *texts]
    reply = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for row, document in enumerate(tagger.tag(texts)):
        assert reply["mention"][row][: reply["count"][row]] == [e.text for e in document.entities]


def test_a_tagger_is_pickled_with_its_model_and_engine(tagger):
    copy = pickle.loads(pickle.dumps(tagger))
    assert type(copy._backend) is type(tagger._backend)
    assert copy.tag(AWKWARD) == tagger.tag(AWKWARD)


@pytest.mark.parametrize("name", ["variables/variables.data-00000-of-00001", str(DESCRIPTION)])
@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda b: b[:-9], lambda b: b[:-9] + bytes(range(9))]
)
def test_numpy_refuses_a_damaged_file(folder, tmp_path, name, damage):
    path = shutil.copytree(folder, tmp_path / "1") / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(OrthnerError, match="is damaged"):
        Tagger.load(tmp_path)


def test_later_text_rules_run_by_their_own_graph_and_are_not_trained_from(folder, tmp_path):
    path = shutil.copytree(folder, tmp_path / "1") / DESCRIPTION
    path.write_text(json.dumps({**json.loads(path.read_text()), "text_rules_version": 99}))
    assert isinstance(Tagger.load(tmp_path)._backend, SessionBackend)
    with pytest.raises(OrthnerError, match="only TensorFlow can run it"):
        Tagger.load(tmp_path, engine="numpy")
    with pytest.raises(OrthnerError, match="version 99 of the text rules"):
        read_trained(tmp_path / "1")


def test_the_model_can_be_read_back_whole(folder, trained):
    stored = read_trained(folder)
    np.testing.assert_equal(vars(stored), vars(trained))


def test_publishing_adds_the_next_version_and_never_a_broken_one(folder, tmp_path):
    base, broken = tmp_path / "base", shutil.copytree(folder, tmp_path / "broken")
    (base / "007").mkdir(parents=True)
    result = run_module("export.saved_model", folder.parent, "--to", base, check=True)
    assert (result.stdout, result.stderr) == (f"{base / '8'}\n", "")
    assert Tagger.load(base).labels == ("Chemical", "Disease", "Gene")

    next((broken / "variables").glob("*.data-*")).write_bytes(b"cut")
    result = run_module("export.saved_model", broken, "--to", base)
    assert_one_line_error(result, f"{broken} is damaged")
    assert sorted(path.name for path in base.iterdir()) == ["007", "8"]


@pytest.mark.parametrize(("name", "cause"), [(".", "holds no model"), ("x", "does not exist")])
def test_a_folder_that_is_no_model(tmp_path, name, cause):
    result = run_module("export.saved_model", tmp_path / name, "--to", tmp_path / "base")
    assert_one_line_error(result, cause, "orthner train")
