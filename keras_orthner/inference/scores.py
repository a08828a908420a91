"""Turns the CRF's probability of a span into the score that users see."""

from __future__ import annotations

from dataclasses import dataclass

import tensorflow as tf

_MARGIN = 1e-6  # keeps the log-odds finite


@dataclass(frozen=True)
class Calibration:
    """A line through the log-odds (Platt scaling). The default changes nothing."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, probability: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(self.slope * log_odds(probability) + self.intercept)


def log_odds(probability: tf.Tensor) -> tf.Tensor:
    inside = tf.clip_by_value(probability, _MARGIN, 1 - _MARGIN)
    return tf.math.log(inside) - tf.math.log1p(-inside)
