"""Fits scores to how often development mentions are right."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from keras_orthner.documents import Document
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.scores import Calibration, log_odds
from keras_orthner.scoring import spans

_UNCHANGED = np.array([1.0, 0.0])
_PRIOR = 2.0  # holds the line near the CRF's own probability when mentions are few


def calibrate(
    gold: Sequence[Document], predicted: Sequence[Document], labels: Collection[str]
) -> Calibration | None:
    """None if no mention has one of the labels."""
    rows = [
        (entity.score, entity[:3] in wanted)
        for wanted, document in zip(map(spans, gold), predicted, strict=True)
        for entity in document.entities
        if entity.label in labels
    ]
    if not rows:
        return None
    scores, right = np.array(rows, "float32").T
    odds, sign = log_odds(numpy_ops, scores).astype(float), 2 * right - 1

    def loss(line: np.ndarray) -> float:
        misfit = -log_expit(sign * (line[0] * odds + line[1])).sum()
        return float(misfit + _PRIOR * np.square(line - _UNCHANGED).sum())

    # A positive slope keeps the order of the scores.
    slope, intercept = minimize(loss, _UNCHANGED, bounds=[(0.05, None), (None, None)]).x
    return Calibration(round(float(slope), 4), round(float(intercept), 4))
