"""How much a score owes to the choice of documents: 95% percentile intervals.

Documents are resampled whole, as a name repeats within one and its errors repeat with it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from statistics import quantiles
from typing import Literal, NamedTuple

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.scoring import Counts, score

Metric = Literal["precision", "recall", "f1"]
METRICS: tuple[Metric, ...] = ("precision", "recall", "f1")
RESAMPLES = 2_000


class Interval(NamedTuple):
    low: float
    high: float


class Comparison(NamedTuple):
    """The first system's score less the second's, in points, with a two-sided p-value."""

    difference: float
    interval: Interval
    p_value: float


def score_documents(gold: Iterable[Document], predicted: Iterable[Document]) -> list[Counts]:
    """Exact counts for each document, paired in order."""
    return [score([truth], [guess]) for truth, guess in zip(gold, predicted, strict=True)]


def bootstrap_intervals(documents: Sequence[Counts]) -> dict[Metric, Interval]:
    """The interval of each metric, from each document's counts."""
    totals = list(_resampled(documents))
    return {metric: _interval([getattr(total, metric) for total in totals]) for metric in METRICS}


def paired_bootstrap(
    first: Sequence[Counts], second: Sequence[Counts], metric: Metric = "f1"
) -> Comparison:
    """Compare two systems by their counts on the same documents, resampled alike."""
    if len(first) != len(second):
        raise OrthnerError(
            f"The systems were scored on {len(first)} and {len(second)} documents. "
            "Score both on the same ones."
        )

    def gap(one: Counts, other: Counts) -> float:
        return float(getattr(one, metric) - getattr(other, metric))

    gaps = list(map(gap, _resampled(first), _resampled(second)))
    tail = min(sum(each <= 0 for each in gaps), sum(each >= 0 for each in gaps))
    p_value = min(1.0, 2 * (tail + 1) / (RESAMPLES + 1))  # resampling cannot show that p is 0
    return Comparison(gap(sum(first, Counts()), sum(second, Counts())), _interval(gaps), p_value)


def _resampled(documents: Sequence[Counts]) -> Iterator[Counts]:
    """Yield totals. The draws depend on the number of documents alone, which pairs systems."""
    import numpy as np  # here, so that the other commands start without it

    size = len(documents)
    if size < 2:
        raise OrthnerError("A bootstrap needs two documents or more. Split the text into several.")
    table = np.array([(c.true_positives, c.false_positives, c.false_negatives) for c in documents])
    random = np.random.RandomState(0)  # unlike default_rng, the same in every NumPy version
    for _ in range(RESAMPLES):
        times_drawn = np.bincount(random.randint(size, size=size), minlength=size)
        yield Counts(*(times_drawn @ table).tolist())


def _interval(values: list[float]) -> Interval:
    low, *_, high = quantiles(values, n=40, method="inclusive")  # steps of 2.5%
    return Interval(low, high)
