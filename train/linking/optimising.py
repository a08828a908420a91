"""Fits a ranker to questions whose right candidates are known."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keras_orthner.linking.arrays import edges_of, spread
from keras_orthner.linking.ranker import Choices, Ranker, softmax_with_none

_QUESTIONS_IN_A_STEP = 128
_STEPS = 1_500
_RATE = 0.01
_DECAY = 4e-3


class Lesson(NamedTuple):
    """Which candidates are right, at most one for each question, and each question's weight."""

    choices: Choices
    right: np.ndarray
    weight: np.ndarray


def fit_ranker(lessons: Sequence[Lesson], units: int) -> Ranker:
    """Adam on the cross-entropy, where "none of them" is one more candidate."""
    features = np.concatenate([lesson.choices.features for lesson in lessons])
    right = np.concatenate([lesson.right for lesson in lessons])
    weight = np.concatenate([lesson.weight[lesson.choices.question] for lesson in lessons])
    sizes = np.concatenate([np.bincount(lesson.choices.question) for lesson in lessons])
    edges = edges_of(sizes[sizes > 0])
    weight = weight / weight[edges[:-1]].mean() / _QUESTIONS_IN_A_STEP
    # The floor keeps a feature that hardly varies here from swamping the others later.
    mean, deviation = features.mean(0), np.maximum(features.std(0), 0.2)
    features = ((features - mean) / deviation).astype(np.float32)

    random, width = np.random.default_rng(0), features.shape[1]
    first = Ranker(
        random.normal(0, width**-0.5, (width, units)),
        np.zeros(units),
        random.normal(0, 0.1, units),
        np.zeros(width),
    )
    weights = Ranker(*(part.astype(np.float32) for part in first))
    moments = [np.zeros((2, *part.shape), np.float32) for part in weights]
    for step in range(1, _STEPS + 1):
        drawn = random.integers(len(edges) - 1, size=_QUESTIONS_IN_A_STEP)
        question, rows = spread(edges[drawn], edges[drawn + 1])
        inputs = features[rows]
        hidden = np.maximum(inputs @ weights.hidden + weights.bias, 0)
        probability = softmax_with_none(question, hidden @ weights.output + inputs @ weights.direct)
        error = ((probability - right[rows]) * weight[rows]).astype(np.float32)
        back = error[:, None] * weights.output * (hidden > 0)
        gradients = inputs.T @ back, back.sum(0), error @ hidden, error @ inputs
        for part, gradient, (speed, size) in zip(weights, gradients, moments, strict=True):
            gradient += _DECAY * part
            speed += 0.1 * (gradient - speed)
            size += 0.01 * (gradient**2 - size)
            part -= _RATE * (1 - step / _STEPS) * speed / (np.sqrt(size) + 1e-6)

    # The scaling moves into the weights. One more unit, always on, holds the direct part's offset.
    hidden, direct = weights.hidden / deviation[:, None], weights.direct / deviation
    return Ranker(
        np.column_stack([hidden, np.zeros(width)]),
        np.append(weights.bias - mean @ hidden, 1),
        np.append(weights.output, -mean @ direct),
        direct,
    )
