"""Turns the CRF's probability of a span into the score that users see."""

from __future__ import annotations

from dataclasses import dataclass

from keras_orthner.inference.ops import Array, Ops

_MARGIN = 1e-6  # keeps the log-odds finite


@dataclass(frozen=True)
class Calibration:
    """A line through the log-odds (Platt scaling). The default changes nothing."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, ops: Ops, probability: Array) -> Array:
        return 1 / (1 + ops.exp(-self.slope * log_odds(ops, probability) - self.intercept))


def log_odds(ops: Ops, probability: Array) -> Array:
    inside = ops.minimum(ops.maximum(probability, _MARGIN), 1 - _MARGIN)
    return ops.log(inside) - ops.log(1 - inside)
