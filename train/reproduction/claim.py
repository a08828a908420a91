"""Do the orthographic inputs help? A paired bootstrap over the test set's documents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from keras_orthner.evaluation.bootstrap import Metric, paired_bootstrap
from keras_orthner.scoring import Counts
from train.reproduction.paper import CLAIM
from train.reproduction.results import Result, unpack

HEADINGS = ("Measure", "Seeds", *CLAIM, "Difference", "95% interval", "p", "By seed")
_MEASURES: tuple[tuple[str, str, Metric], ...] = (
    ("F1", "test_counts", "f1"),
    ("precision", "test_counts", "precision"),
    ("recall", "test_counts", "recall"),
    ("recall on unseen names", "unseen_counts", "recall"),
)


def claim_rows(results: Sequence[Result]) -> Iterator[list[str]]:
    """For one corpus, over the seeds that both architectures have. With none, there is no row."""
    sides = [{r.seed: r for r in results if r.architecture == name} for name in CLAIM]
    if not (seeds := sorted(sides[0].keys() & sides[1].keys())):
        return
    for title, field, metric in _MEASURES:
        first, second = ([unpack(getattr(side[seed], field)) for seed in seeds] for side in sides)
        pooled = [_pooled(first), _pooled(second)]
        difference, (low, high), p_value = paired_bootstrap(pooled[0], pooled[1], metric)
        gaps = (_score(a, metric) - _score(b, metric) for a, b in zip(first, second, strict=True))
        yield [
            title,
            str(len(seeds)),
            *(f"{_score(documents, metric):.2f}" for documents in pooled),
            f"{difference:+.2f}",
            f"{low:+.2f} to {high:+.2f}",
            f"{p_value:.3f}",
            ", ".join(f"{gap:+.2f}" for gap in gaps),
        ]


def _pooled(seeds: Sequence[Sequence[Counts]]) -> list[Counts]:
    """A document is drawn with all its seeds, so more seeds do not pass for more documents."""
    return [sum(document, Counts()) for document in zip(*seeds, strict=True)]


def _score(documents: Sequence[Counts], metric: Metric) -> float:
    return float(getattr(sum(documents, Counts()), metric))
