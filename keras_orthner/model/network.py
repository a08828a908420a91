"""ORTH-CNN-BiLSTM-CRF (Limsopatham and Collier, 2016) and its baselines, from one builder."""

from __future__ import annotations

from collections.abc import Mapping

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from keras_orthner.inference.tags import tag_count
from keras_orthner.inference.text.tables import ORTH_ALPHABET
from keras_orthner.model.bilstm import BiLSTM
from keras_orthner.model.crf import IobesCRF
from keras_orthner.model.embeddings import CharacterCNN, WordEmbedding, uniform
from keras_orthner.model.padding import BlankPadding, RealTokens
from keras_orthner.settings import INPUTS, TOKEN_WINDOW, ModelConfig


def build_model(config: ModelConfig, dropout: float = 0.0) -> keras.Model:
    """The outputs are `lengths`, and `tags_N` and `potentials_N` for the Nth task, from 0."""
    inputs = {
        name: keras.Input(
            (None, None) if name.endswith("char") else (None,), name=name, dtype="int32"
        )
        for name in INPUTS
    }
    real = RealTokens(name="real_tokens")(inputs["word"])

    def drop(values: tf.Tensor, name: str) -> tf.Tensor:  # one mask for a whole sentence
        return layers.Dropout(dropout, noise_shape=(None, 1, None), name=name)(values)

    views = [_view(name, config)(inputs[name]) for name in config.inputs]  # each [B, T, width]
    # Keras cannot load a saved Concatenate of one input.
    joined = layers.Concatenate(name="token_features")(views) if views[1:] else views[0]
    features = drop(joined, "feature_dropout")
    units = config.sizes.units
    if config.recurrent:
        lstm = layers.LSTM(units, return_sequences=True)
        context = BiLSTM(lstm, name="bilstm")(features, mask=real)
    else:
        window = layers.Conv1D(2 * units, TOKEN_WINDOW, 1, "same", activation="tanh", name="window")
        context = window(BlankPadding(name="blank_padding")([features, real]))
    context = drop(context, "context_dropout")

    outputs = {}
    for index, task in enumerate(config.tasks):
        crf = IobesCRF(tag_count(len(task.labels)), "zeros", name=f"crf_{index}")
        tags, potentials, outputs["lengths"], _ = crf(context, mask=real)
        outputs |= {f"tags_{index}": tags, f"potentials_{index}": potentials}
    return keras.Model(inputs, outputs, name="orthner")


def _view(name: str, config: ModelConfig) -> layers.Layer:
    sizes, layer_name = config.sizes, f"{name}_view"
    if name == "word":
        return WordEmbedding(
            config.tuned_words,
            sizes.word,
            config.fixed_words,
            embeddings_initializer=uniform(sizes.word),
            name=layer_name,
        )
    if name == "orth_word":
        size = sizes.orth_word
        return layers.Embedding(
            config.orth_words, size, embeddings_initializer=uniform(size), name=layer_name
        )
    if name == "char":
        return CharacterCNN.of(config.characters, sizes.character, sizes.char_filters, layer_name)
    alphabet = len(ORTH_ALPHABET) + 1
    return CharacterCNN.of(alphabet, sizes.character, sizes.orth_char_filters, layer_name)


def named_weights(model: keras.Model, config: ModelConfig) -> dict[str, tf.Variable]:
    """Every weight, under the name that an export stores it by."""
    parts = {
        "word": ("embeddings", "fixed", "scale"),
        "orth_word": ("embeddings",),
        "char": ("embeddings", "kernel", "bias"),
        "orth_char": ("embeddings", "kernel", "bias"),
    }
    groups = [
        (name, parts[name], model.get_layer(f"{name}_view").weights) for name in config.inputs
    ]
    if config.recurrent:
        bilstm, lstm = model.get_layer("bilstm"), ("kernel", "recurrent", "bias")
        groups.append(("forward", lstm, bilstm.forward_layer.weights))
        groups.append(("backward", lstm, bilstm.backward_layer.weights))
    else:
        groups.append(("window", ("kernel", "bias"), model.get_layer("window").weights))
    for index in range(len(config.tasks)):
        crf = model.get_layer(f"crf_{index}")
        weights = [*crf.projection.weights, crf.chain_kernel, crf.left_boundary, crf.right_boundary]
        groups.append((crf.name, ("kernel", "bias", "transitions", "first", "last"), weights))
    return {
        f"{group}_{part}": weight
        for group, names, weights in groups
        for part, weight in zip(names, weights, strict=True)
    }


def trainable_weights(model: keras.Model, config: ModelConfig) -> dict[str, tf.Variable]:
    """In the order of a run's checkpoint, which is how Keras 2 lists them."""
    named, last = named_weights(model, config), len(config.tasks) - 1
    names = [n for n in named if not n.startswith(("crf_", "word_fixed", "word_scale"))]
    parts = ("transitions", "first", "last", "kernel", "bias")
    names += [f"crf_{task}_{part}" for task in (last, *range(last)) for part in parts]
    return {name: named[name] for name in names}


def assign_weights(
    model: keras.Model, config: ModelConfig, weights: Mapping[str, np.ndarray]
) -> None:
    """Those that `weights` does not name stay as they are."""
    for name, variable in named_weights(model, config).items():
        if name in weights:
            variable.assign(weights[name])
