"""A running average of the weights, whose dev score varies less from epoch to epoch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import tensorflow as tf

_REACH = 8  # the average lies about one part in this many behind the latest step


class WeightAverage:
    """Its memory grows with the steps taken, so one setting suits a corpus of any size."""

    def __init__(self, weights: Sequence[tf.Variable]) -> None:
        self._weights = list(weights)
        self.variables = [tf.Variable(weight, trainable=False) for weight in weights]

    def update(self, steps: tf.Tensor) -> None:
        """After each step; `steps` counts from 1."""
        share = _REACH / (tf.cast(steps, tf.float32) + _REACH - 1)
        for average, weight in zip(self.variables, self._weights, strict=True):
            # In one op: average -= share * (average - weight)
            tf.raw_ops.ResourceApplyGradientDescent(
                var=average.handle, alpha=share, delta=average - weight
            )

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """The weights hold their averages until the block ends."""
        latest = [weight.numpy() for weight in self._weights]
        for weight, average in zip(self._weights, self.variables, strict=True):
            weight.assign(average)
        try:
            yield
        finally:
            for weight, value in zip(self._weights, latest, strict=True):
                weight.assign(value)
