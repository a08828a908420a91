"""The NumPy engine against the graph that is traced from the same code."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from export.signatures import Signatures
from keras_orthner import OrthnerError, Tagger
from keras_orthner.backends import word_cache
from keras_orthner.backends.numpy_engine import NumpyBackend
from keras_orthner.inference.ops.onnx_kernels import BiLSTM
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.text.tables import text_rules
from keras_orthner.settings import ARCHITECTURES, Task
from tests.models import TASKS, random_model
from train.corpora import load_corpus

PIECES = [
    *["gout", "Aspirin", "BRCA1", "AS", "(AS)", "asth-\nma", "in-\ncells", "Fig", "i.v", "p53"],
    *[" ", " ", " ", ". ", ".", "(", ")", "\n", "\r\n", "\u2029", "\u200b", "\x00", "-", "\u2013"],
    *["\ufb03", "\u0130", "e\u0301", "\u00ad", "\U0001d6fd", "\U000e0041", "\u57fa", "\u03a3"],
    "\U0001fffe",
]
TEXTS = st.one_of(
    st.text(st.characters(codec="utf-8"), max_size=30).map(str.encode),
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode),
    st.binary(max_size=4),
)
MODELS = [*((name, 2) for name in ARCHITECTURES), ("orth-cnn-bilstm", 1)]
ALIKE = (Task("diseases", ("Disease",)), Task("genes", ("Gene",)))  # they are decoded together


@pytest.fixture(scope="module", params=MODELS, ids=str)
def engines(request):
    architecture, rules = request.param
    options = {"document_rules": True, "text_rules": text_rules(rules)}
    model = random_model(architecture, ALIKE if rules == 1 else TASKS[:1], seed=5, **options)[1]
    graph = tf.function(Signatures(model).mentions, [tf.TensorSpec([None], tf.string)], False)
    # As for an export. It would take most of this file's time.
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BiLSTM, "IN_8_BITS", False)
        numpy = NumpyBackend(model, 1)
    yield numpy, graph
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})


def mentions(reply):
    columns = [np.array(reply[name]).tolist() for name in ("start", "end", "label", "score")]
    return {
        (row, *mention): score
        for row, count in enumerate(np.array(reply["count"]))
        for *mention, score in zip(*(column[row][:count] for column in columns), strict=True)
    }


@given(st.lists(TEXTS, max_size=4))
@example([b"Aspirin eased gout (AS) and asth-\nma in BRCA1 cells. AS and gout."])
def test_in_float32_the_engines_agree_to_rounding(engines, texts):
    numpy, graph = engines
    found, wanted = numpy.predict(texts), graph(tf.constant(texts, tf.string))
    assert found["status"].tolist() == wanted["status"].numpy().tolist()
    assert mentions(found) == pytest.approx(mentions(wanted), abs=1e-4)


def test_the_models_of_that_test_find_mentions(engines):
    assert engines[0].predict([" ".join(PIECES).encode()])["count"][0] > 0


def test_8_bits_change_few_mentions_and_scores_little(monkeypatch):
    sample = load_corpus("sample")
    texts = [document.text.encode() for document in sample.train + sample.dev + sample.test]
    found = mentions(Tagger.load()._backend.predict(texts))
    monkeypatch.setattr(BiLSTM, "IN_8_BITS", False)
    wanted = mentions(Tagger.load()._backend.predict(texts))
    shared = found.keys() & wanted.keys()
    assert len(shared) >= 0.995 * len(found | wanted) > 400
    assert 0 < np.mean([abs(found[each] - wanted[each]) for each in shared]) < 0.002


def test_a_cache_that_is_too_small_changes_no_answer(monkeypatch):
    model = random_model(seed=3, document_rules=True)[1]
    texts = [" ".join(f"gout{n % 23}" for n in range(i, i + i % 13)).encode() for i in range(40)]
    wanted = [mentions(NumpyBackend(model, 1).predict([text])) for text in texts[::3]]
    monkeypatch.setattr(word_cache, "_BYTES", 5 * 4 * 8 * model.config.sizes.units)
    small = NumpyBackend(model, 1)
    found = [mentions(small.predict([text])) for text in texts][::3]
    assert any(wanted) and found == [pytest.approx(each, abs=1e-4) for each in wanted]


def test_each_task_finds_what_it_finds_alone():
    tasks = (Task("cells", ("CellLine", "Species")), *ALIKE, Task("drugs", ("Chemical",)))
    lines = tuple(Calibration(1 + n / 4, n / 3) for n in range(len(tasks)))
    model = random_model(tasks=tasks, seed=2, document_rules=True, calibrations=lines)[1]
    random = np.random.default_rng(0)
    words = ["gout", "and", "asthma", "Aspirin", "eased (EA)", "EA", "cells.", "BRCA1", "in"]
    texts = [" ".join(random.choice(words, 60)).encode() for _ in range(6)]
    wanted = {}
    for index, task in enumerate(tasks):
        own = {
            name.replace(f"crf_{index}", "crf_0"): value
            for name, value in model.weights.items()
            if name.startswith(f"crf_{index}")
        }
        config = replace(model.config, tasks=(task,))
        alone = replace(
            model, config=config, weights=model.weights | own, calibrations=(lines[index],)
        )
        found = mentions(NumpyBackend(alone, 1).predict(texts))
        assert found
        wanted |= found
    found = mentions(NumpyBackend(model, 1).predict(texts))
    assert found == pytest.approx(wanted, abs=1e-4)
    assert list(found) == sorted(wanted, key=lambda mention: mention[:3])  # ties go by task


def test_its_batch_changes_no_bit_of_an_answer():
    backend, random = Tagger.load()._backend, np.random.default_rng(0)
    words = "Aspirin eased gout in BRCA1 carriers and mice with type 2 diabetes".split()  # noqa: SIM905
    texts = [" ".join(random.choice(words, n)).encode() for n in random.geometric(0.05, 200)]
    together = mentions(backend.predict(texts))
    alone = {
        (row, *mention[1:]): score
        for row in range(0, len(texts), 10)
        for mention, score in mentions(backend.predict([texts[row]])).items()
    }
    assert alone and alone == {key: score for key, score in together.items() if key[0] % 10 == 0}


def test_what_was_tagged_before_changes_no_bit_of_an_answer():
    text = "Aspirin eased gout in BRCA1 carriers, and zorblixumab their type 2 diabetes."
    fresh, used = Tagger.load(), Tagger.load()
    used.tag([" ".join(f"w{number}" for number in range(700)) + " gout BRCA1"])
    for word in text.split():
        used.tag([word])
    found, wanted = (tagger._backend.predict([text.encode()])["score"] for tagger in (used, fresh))
    assert found.size and found.tobytes() == wanted.tobytes()


def test_an_unknown_engine_is_named():
    with pytest.raises(OrthnerError, match=r"no engine 'onnx'\. Choose from auto, numpy"):
        Tagger.load(engine="onnx")


WITHOUT_TENSORFLOW = """
import multiprocessing, sys
sys.modules["tensorflow"] = None
from keras_orthner import OrthnerError, Tagger

tagger, texts = Tagger.load(threads=2), ["Cisplatin treats ovarian cancer. " * 99] * 200
wanted = tagger.tag(texts)
def spans(_):
    return [[e[:4] for e in document.entities] for document in tagger.tag(texts)]
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(spans, [0]) == [[[e[:4] for e in d.entities] for d in wanted]]
print(wanted[0].entities[0].text)
try:
    Tagger.load(engine="tensorflow")
except OrthnerError as error:
    print(error)
"""


def test_the_default_needs_no_tensorflow_and_survives_a_fork():
    command = [sys.executable, "-c", WITHOUT_TENSORFLOW]
    found, refusal = subprocess.check_output(command, text=True, timeout=300).splitlines()
    assert found == "Cisplatin"
    assert refusal.startswith("This needs TensorFlow")
