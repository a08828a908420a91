"""Everything that `orthner evaluate` measures, before it is laid out."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product
from statistics import fmean
from typing import NamedTuple

from keras_orthner.documents import Document, Entity
from keras_orthner.errors import OrthnerError
from keras_orthner.evaluation.alignment import ERROR_KINDS, Kind, Outcome, align
from keras_orthner.evaluation.bootstrap import (
    METRICS,
    Interval,
    Metric,
    bootstrap_intervals,
    score_documents,
)
from keras_orthner.labels import LabelMap, check_label_map, labels_of, relabel
from keras_orthner.scoring import Counts, score

_EXAMPLES = 10


@dataclass(frozen=True, slots=True)
class Scores:
    """Counts for each label of the gold, under one rule of matching."""

    labels: dict[str, Counts]

    @property
    def micro(self) -> Counts:
        return sum(self.labels.values(), Counts())

    @property
    def macro(self) -> dict[Metric, float]:
        """The plain mean over labels of each metric."""
        rows = list(self.labels.values()) or [Counts()]
        return {metric: fmean(getattr(row, metric) for row in rows) for metric in METRICS}


class Name(NamedTuple):
    text: str
    label: str


class Mistake(NamedTuple):
    gold: Name | None
    predicted: Name | None


class Errors(NamedTuple):
    total: int
    commonest: list[tuple[Mistake, int]]


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`intervals` are of the exact micro scores, and empty for a single document.

    `unscored` counts predictions by each label that the gold never uses.
    `notes` tell the user of whatever makes the scores mean less than they seem to.
    """

    documents: list[tuple[Document, list[Outcome]]]
    exact: Scores
    overlap: Scores
    intervals: dict[Metric, Interval]
    errors: dict[Kind, Errors]
    unscored: dict[str, int]
    notes: list[str]


def evaluate(
    gold: Sequence[Document], predicted: Sequence[Document], offered: Collection[str]
) -> Evaluation:
    """Score documents paired in order, on the gold's labels. `offered` are the system's."""
    labels = sorted(labels_of(gold))
    unused = sorted(set(offered).difference(labels))
    scored = relabel(predicted, dict.fromkeys(unused))
    documents = [(truth, align(truth, guess)) for truth, guess in zip(gold, scored, strict=True)]
    outcomes = [outcome for _, aligned in documents for outcome in aligned]
    made = Counter(entity.label for document in predicted for entity in document.entities)
    unscored = {label: made[label] for label in unused}

    notes = []
    if unscored:
        listed = ", ".join(f"{label} ({count:,} predicted)" for label, count in unscored.items())
        notes.append(
            f"Not scored, as the gold never uses the label: {listed}. "
            f"With these counted as errors, exact F1 is {score(gold, predicted).f1:.2f}."
        )
    if absent := [label for label in labels if label not in offered]:
        notes.append(
            f"Never predicted, so all are misses: {', '.join(absent)}. Rename a label with "
            f"--map OLD=NEW, or leave it out with --map {shlex.quote(absent[0] + '=')}."
        )
    if not labels:
        notes.append("The gold has no mentions, so every score is 0.")
    if len(gold) < 2:
        notes.append("There is no interval, as it takes two documents or more.")

    return Evaluation(
        documents,
        exact=_scores(outcomes, labels, {"correct"}),
        overlap=_scores(outcomes, labels, {"correct", "boundary"}),
        intervals=bootstrap_intervals(score_documents(gold, scored)) if len(gold) > 1 else {},
        errors={kind: _errors(o for o in outcomes if o.kind == kind) for kind in ERROR_KINDS},
        unscored=unscored,
        notes=notes,
    )


def comparable_labels(gold: set[str], offered: set[str], mapping: LabelMap) -> set[str]:
    """Return the system's labels after `mapping`. Refuse names that could only score 0."""
    check_label_map(mapping, gold | offered)
    wanted, given = (
        {new for label in labels if (new := mapping.get(label, label)) is not None}
        for labels in (gold, offered)
    )
    if gold and not wanted:
        raise OrthnerError("--map drops every label of the gold. Keep at least one.")
    if given and not wanted:
        raise OrthnerError("The gold has no mentions. Give annotated files as GOLD.")
    if offered and wanted.isdisjoint(given):
        rule = "=".join(max(product(sorted(gold), sorted(given or offered)), key=_likeness))
        raise OrthnerError(
            f"The gold's labels ({', '.join(sorted(wanted))}) and the predicted labels "
            f"({', '.join(sorted(given)) or 'none'}) share no name. "
            f"Say which are the same with --map OLD=NEW, such as --map {shlex.quote(rule)}."
        )
    return given


def _likeness(labels: tuple[str, str]) -> float:
    return SequenceMatcher(None, labels[0].casefold(), labels[1].casefold()).ratio()


def _scores(outcomes: Iterable[Outcome], labels: list[str], hits: set[Kind]) -> Scores:
    counts = dict.fromkeys(labels, Counts())
    for outcome in outcomes:
        if outcome.kind in hits:
            counts[outcome.mention.label] += Counts(true_positives=1)
            continue
        if outcome.gold:
            counts[outcome.gold.label] += Counts(false_negatives=1)
        if outcome.predicted:
            counts[outcome.predicted.label] += Counts(false_positives=1)
    return Scores(counts)


def _errors(outcomes: Iterable[Outcome]) -> Errors:
    mistakes = Counter(Mistake(_name(each.gold), _name(each.predicted)) for each in outcomes)
    return Errors(mistakes.total(), mistakes.most_common(_EXAMPLES))


def _name(entity: Entity | None) -> Name | None:
    return Name(entity.text, entity.label) if entity else None
