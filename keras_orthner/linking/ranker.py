"""The network that chooses among candidates: one hidden layer, and a softmax."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from keras_orthner.linking.arrays import largest

# With more, NumPy's BLAS starts threads, which then spin on the cores that the tagger needs.
_ROWS_AT_ONCE = 100


class Choices(NamedTuple):
    """Candidates, in the order of the questions that they answer, and their features."""

    question: np.ndarray
    candidate: np.ndarray
    features: np.ndarray


class Ranker(NamedTuple):
    hidden: np.ndarray
    bias: np.ndarray
    output: np.ndarray
    direct: np.ndarray

    def probabilities(self, choices: Choices) -> np.ndarray:
        """Those of a question add up to less than 1: the rest is that none is right."""
        features, logits = choices.features, np.empty(len(choices.features))
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = features[start : start + _ROWS_AT_ONCE]
            hidden = np.maximum(rows @ self.hidden + self.bias, 0)
            logits[start : start + _ROWS_AT_ONCE] = hidden @ self.output + rows @ self.direct
        return softmax_with_none(choices.question, logits)


def softmax_with_none(question: np.ndarray, logits: np.ndarray) -> np.ndarray:
    size = question.max(initial=0) + 1
    peak = largest(question, logits, size)
    odds = np.exp(logits - peak[question])
    return odds / (np.bincount(question, odds, size) + np.exp(-peak))[question]


def choices_of(question: np.ndarray, candidate: np.ndarray, *features: np.ndarray) -> Choices:
    return Choices(question, candidate, np.array(features, float).T)
