"""Whether mentions that score 0.9 are right nine times in ten."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.scoring import spans

_BINS = 10


class Bin(NamedTuple):
    """Predictions that score from `low` up to `high`; `correct` is the share exactly right."""

    low: float
    high: float
    mentions: int
    mean_score: float
    correct: float


def calibration_bins(gold: Iterable[Document], predicted: Iterable[Document]) -> list[Bin]:
    """Sort predictions into ten bins of equal width, and return those that are not empty."""
    bins: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for truth, guess in zip(gold, predicted, strict=True):
        wanted = spans(truth)
        for start, end, label, text, score in guess.entities:
            if score is None or not 0 <= score <= 1:
                raise OrthnerError(
                    f"Document {guess.id}: {text!r} has no score from 0 to 1. "
                    "Measure calibration on a tagger's own output."
                )
            bins[min(int(score * _BINS), _BINS - 1)].append((score, (start, end, label) in wanted))
    return [
        Bin(index / _BINS, (index + 1) / _BINS, len(rows), *map(fmean, zip(*rows, strict=True)))
        for index, rows in sorted(bins.items())
    ]


def expected_calibration_error(
    gold: Iterable[Document], predicted: Iterable[Document]
) -> float | None:
    """The bins' mean gap between score and share correct, from 0 to 1; None with no mentions."""
    bins = calibration_bins(gold, predicted)
    if not bins:
        return None
    gaps = sum(each.mentions * abs(each.mean_score - each.correct) for each in bins)
    return gaps / sum(each.mentions for each in bins)
