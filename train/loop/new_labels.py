"""Learns new labels from few sentences, and changes no weight that the old labels use.

Two experts are fitted apart, and their log-odds are added: a CRF on the frozen encoder's states,
and a classifier of word vectors. Fitted together, either would explain the few mentions alone.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import keras
import numpy as np
import tensorflow as tf
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.tags import OUTSIDE, UNLABELLED
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.words import FIRST_ID, PADDING, WordLookup
from keras_orthner.inference.word_vectors import embed_words
from keras_orthner.model.network import assign_weights, build_model, named_weights
from keras_orthner.stored.model import TrainedModel
from keras_orthner.tagger import Tagger
from train.data.batches import padded
from train.data.examples import Examples
from train.loop.word_units import with_word_scores

# Chosen on the development text of BioNLP13PC and Chia: see benchmarks.new_label.
_KERNEL_PENALTY, _OTHER_PENALTY, _WORD_PENALTY = 4.0, 0.3, 1 / 3
_LENIENCE = 0.6  # log-odds, since both experts count how rare mentions are
# Common words, most of which name nothing, stand in for the text that the sentences lack.
_COMMON_WORDS, _COMMON_WEIGHT = 20_000, 1000.0
# An old label's names count for more, unless it has over this share of the new label's words.
_OLD_NAMES_WEIGHT, _SHARED = 21.0, 0.2
# Scores are stretched, or doubt about a mention's ends would split it below the threshold.
_STRETCH = 3.0
UNSTRETCHED = Calibration(round(1 / _STRETCH, 4), 0.0)
_MOST_STEPS = 100

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


def fit_last_task(model: TrainedModel, examples: Examples, old: Tagger) -> TrainedModel:
    """`model` has no weights yet for that task. `old` runs the others."""
    words, tags = padded([example for _, part in examples.parts for example in part])
    lookup = WordLookup(Characters(numpy_ops, examples.rules), model.vocabularies)
    inputs = {
        name: np.insert(table, 0, PADDING, 0)[words + 1].astype("int32")
        for name, table in lookup(list(examples.words))._asdict().items()
    }
    model = _with_crf(model, inputs, tags[..., -1])
    if model.config.recurrent and model.config.fixed_words:
        real = inputs["word"] != PADDING
        labels = range(len(model.config.tasks[-1].labels))
        ids = inputs["word"][real]
        old_labels = _old_labels(model, old, ids)
        lines = [_word_line(model, ids, tags[real, -1], label, old_labels) for label in labels]
        model = with_word_scores(model, np.array(lines, "float32"))
    crf = f"crf_{len(model.config.tasks) - 1}_"
    weights = {n: _STRETCH * w if n.startswith(crf) else w for n, w in model.weights.items()}
    return replace(model, weights=weights)


def _with_crf(model: TrainedModel, inputs: dict[str, np.ndarray], tags: np.ndarray) -> TrainedModel:
    network, name = build_model(model.config), f"crf_{len(model.config.tasks) - 1}"
    assign_weights(network, model.config, model.weights)
    encoder = keras.Model(network.input, network.get_layer("context_dropout").output)
    states, real = encoder(inputs), tf.constant(inputs["word"] != PADDING)
    crf = network.get_layer(name)
    own = {
        n: w for n, w in named_weights(network, model.config).items() if n.startswith(f"{name}_")
    }
    sizes = [int(np.prod(weight.shape)) for weight in own.values()]
    penalty = np.repeat([_KERNEL_PENALTY if "kernel" in n else _OTHER_PENALTY for n in own], sizes)

    @tf.function(autograph=False)
    def misfit(point: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        for weight, values in zip(own.values(), tf.split(point, sizes), strict=True):
            weight.assign(tf.reshape(values, weight.shape))
        with tf.GradientTape() as tape:
            _, potentials, lengths, _ = crf(states, mask=real)
            loss = -tf.reduce_sum(crf.log_likelihood(potentials, tf.constant(tags), lengths))
        gradients = tape.gradient(loss, list(own.values()))
        return loss, tf.concat([tf.reshape(gradient, [-1]) for gradient in gradients], 0)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = misfit(tf.constant(point, tf.float32))
        return float(loss), gradient.numpy()

    objective(_least(objective, penalty))  # which leaves that point in the weights
    weights = {**model.weights, **{n: weight.numpy() for n, weight in own.items()}}
    return replace(model, weights=weights)


def _common_ids(model: TrainedModel) -> np.ndarray:
    return model.config.tuned_words + np.arange(min(_COMMON_WORDS, model.config.fixed_words))


def _old_labels(model: TrainedModel, old: Tagger, used: np.ndarray) -> np.ndarray:
    """By word id, the label that a common or `used` word gets when alone, from 1; or else 0."""
    words = model.vocabularies.words
    ids = np.union1d(_common_ids(model), used[used >= FIRST_ID])
    labels = np.zeros(FIRST_ID + len(words), int)
    for id, alone in zip(ids, old.stream(words[id - FIRST_ID] for id in ids), strict=True):
        if alone.entities:
            labels[id] = 1 + old.labels.index(alone.entities[0].label)
    return labels


def _word_line(
    model: TrainedModel, words: np.ndarray, tags: np.ndarray, label: int, old_labels: np.ndarray
) -> np.ndarray:
    """The log-odds that a word is in a mention of the label: its vector's weights, and a bias."""
    known = (tags >= OUTSIDE) | ((UNLABELLED - tags) >> label & 1 == 0) & (tags != UNLABELLED)
    inside = ((tags - 1) // 4 == label)[known]
    others = _common_ids(model)
    # Flatter than Zipf's law, as the sentences have the commonest.
    common = (np.arange(len(others)) + 30.0) ** -0.7
    common *= _COMMON_WEIGHT / common.sum()
    for old in np.setdiff1d(old_labels[others], 0):
        if np.sum(old_labels[words[known][inside]] == old) <= _SHARED * inside.sum():
            common[old_labels[others] == old] *= _OLD_NAMES_WEIGHT
    table = (model.weights[f"word_{part}"] for part in ("embeddings", "fixed", "scale"))
    ids = np.concatenate([words[known], others])
    vectors = embed_words(numpy_ops, ids, *table)
    rows = np.hstack([vectors, np.ones((len(ids), 1), "float32")])
    wanted = np.pad(inside, (0, len(others)))
    share = np.concatenate([np.ones(len(inside)), common])

    def objective(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = rows @ line.astype("float32")
        loss = -share @ log_expit(np.where(wanted, odds, -odds))
        return loss, (share * (expit(odds) - wanted)).astype("float32") @ rows

    # In units of the vectors' own size, so that it suits any vectors.
    strength = _WORD_PENALTY * np.square(vectors).sum(1).mean()
    line = _least(objective, np.append(np.full(vectors.shape[1], strength), 0))
    line[-1] += _LENIENCE
    return line


def _least(objective: Objective, penalty: np.ndarray) -> np.ndarray:
    """Where the objective is least, with each number's square times half its penalty added."""

    def penalised(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(point)
        return loss + penalty @ np.square(point) / 2, gradient + penalty * point

    start, options = np.zeros(len(penalty)), {"maxiter": _MOST_STEPS, "ftol": 1e-5}
    return np.asarray(minimize(penalised, start, jac=True, method="L-BFGS-B", options=options).x)
