"""Precision, recall and F1 over Documents. Counts are added first and divided last."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from keras_orthner.documents import Document

Span = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class Counts:
    """Mentions found, invented and missed. Scores are in percent, and 0 where undefined."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.true_positives + other.true_positives,
            self.false_positives + other.false_positives,
            self.false_negatives + other.false_negatives,
        )

    @property
    def gold(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def predicted(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def precision(self) -> float:
        return _percent(self.true_positives, self.predicted)

    @property
    def recall(self) -> float:
        return _percent(self.true_positives, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.true_positives, self.gold + self.predicted)


def score(gold: Iterable[Document], predicted: Iterable[Document]) -> Counts:
    """Count exact matches of span and label, in documents paired in order."""
    return sum(score_labels(gold, predicted).values(), Counts())


def score_labels(gold: Iterable[Document], predicted: Iterable[Document]) -> dict[str, Counts]:
    """The counts of `score` for each label that either side uses, in alphabetical order."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = spans(truth), spans(guess)
        for span in wanted | found:
            in_gold, in_predicted = span in wanted, span in found
            counts[span[2]] += Counts(
                int(in_gold and in_predicted), int(not in_gold), int(not in_predicted)
            )
    return dict(sorted(counts.items()))


def spans(document: Document) -> set[Span]:
    """Start, end and label of each mention. One that is listed twice counts once."""
    return {(entity.start, entity.end, entity.label) for entity in document.entities}


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
