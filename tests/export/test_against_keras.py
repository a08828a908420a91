"""The export's arithmetic against the Keras model's, for every architecture."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from export.signatures import Signatures
from keras_orthner.inference import encoder
from keras_orthner.inference.ops import tensorflow_lstm
from keras_orthner.inference.tags import tag_names
from keras_orthner.settings import ARCHITECTURES, INPUTS
from tests.models import padded, random_model

SENTENCES = [
    ["Aspirin", "eased", "gout", "."],
    ["gout"],
    ["BRCA1", "-", "α", "cells", "in", "x" * 60, "and", "gout", "and", "Asthma"],
    ["unheard", "of"],
    ["in", "cells", "in", "Cells"],
]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """So that these few sentences cross every kind of edge."""
    monkeypatch.setattr(encoder, "_BLOCK_TOKENS", 16)
    monkeypatch.setattr(encoder, "_WORDS_AT_ONCE", 3)
    monkeypatch.setattr(tensorflow_lstm, "_SENTENCES_AT_ONCE", 2)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_states_and_tags(architecture):
    model, trained = random_model(architecture)
    graph = Signatures(trained)
    tokens = {name: tf.constant(value) for name, value in padded(SENTENCES).items()}
    ids = graph.ids(**tokens)
    inputs = {name: ids[name] for name in INPUTS}
    real = ids["word"].numpy() > 0

    features = graph.features(**ids)
    states = keras.Model(model.input, model.get_layer("context_dropout").output)(inputs)
    np.testing.assert_allclose(features["encoding"].numpy()[real], states.numpy()[real], atol=1e-5)

    outputs, by_tokens = model(inputs), graph.tokens(**tokens)
    for index, task in enumerate(trained.config.tasks):
        wanted = np.array(tag_names(task.labels), "S")[outputs[f"tags_{index}"].numpy()][real]
        assert len(set(wanted)) > 1
        for answer in (features, by_tokens):
            assert answer["tag"].numpy()[real][:, index].tolist() == wanted.tolist()


def test_padding_changes_neither_tags_nor_loss():
    model, _ = random_model()
    random = np.random.default_rng(0)
    real = np.array([[1] * 6, [1, 1, 0, 0, 0, 0]], bool)
    word = np.where(real, random.integers(1, 9, (2, 6)), 0)
    others = {"char": (2, 6, 4), "orth_char": (2, 6, 4), "orth_word": (2, 6)}
    clean = {name: random.integers(1, 5, shape) for name, shape in others.items()}
    noisy = {name: ids.copy() for name, ids in clean.items()}
    for name in others:
        clean[name][~real], noisy[name][~real] = 0, 3

    def answer(inputs):
        outputs = model({"word": word, **inputs})
        tags, lengths = outputs["tags_0"], outputs["lengths"]
        loss = model.get_layer("crf_0").log_likelihood(outputs["potentials_0"], tags, lengths)
        return lengths.numpy().tolist(), tags.numpy().tolist(), loss.numpy().tolist()

    lengths, tags, loss = answer(clean)
    assert lengths == [6, 2]
    assert answer(noisy) == (lengths, tags, pytest.approx(loss, abs=1e-5))


@pytest.mark.parametrize("sentences", [[["gout"]], [["gout"], ["gout", "and", "asthma"]]])
def test_one_token_has_a_likelihood_and_gradients(sentences):
    model, trained = random_model()
    graph = Signatures(trained)
    ids = graph.ids(**{name: tf.constant(value) for name, value in padded(sentences).items()})
    with tf.GradientTape() as tape:
        outputs = model({name: ids[name] for name in INPUTS}, training=True)
        likelihood = model.get_layer("crf_0").log_likelihood(
            outputs["potentials_0"], outputs["tags_0"], outputs["lengths"]
        )
    assert -np.inf < likelihood[0] <= 0
    gradients = tape.gradient(likelihood, model.get_layer("bilstm").weights)
    assert 0 < tf.linalg.global_norm(gradients) < np.inf


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_keras_model_saves_and_loads(architecture, tmp_path):
    model, _ = random_model(architecture)
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    inputs = {name: np.ones((1, 2, 3) if "char" in name else (1, 2), "int32") for name in INPUTS}
    np.testing.assert_array_equal(loaded(inputs)["potentials_1"], model(inputs)["potentials_1"])
