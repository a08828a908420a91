"""An evaluation as tables of plain strings, which the terminal and the page both show."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from keras_orthner.evaluation.alignment import ERROR_KINDS
from keras_orthner.evaluation.bootstrap import METRICS
from keras_orthner.evaluation.results import Evaluation, Name, Scores
from keras_orthner.formats.page import counted
from keras_orthner.scoring import Counts

_LONGEST_EXAMPLE = 60


class Table(NamedTuple):
    """`rows` start with the headings. The columns in `numeric` align to the right."""

    title: str
    rows: list[list[str]]
    numeric: range


def describe(evaluation: Evaluation, system: Mapping[str, str]) -> list[str]:
    """Lines that say what was scored, on how much, and with which reservations."""
    if "model" in system:
        origin = "Model: {model} (recipe {recipe}, trained on {trained_on})".format_map(system)
    else:
        origin = f"Predictions: {system['predictions']} (recipe and training data unknown)"
    documents, mentions = len(evaluation.documents), evaluation.exact.micro.gold
    size = f"Gold: {counted(documents, 'document')}, {counted(mentions, 'mention')}"
    return [origin, size, *(f"Note: {note}" for note in evaluation.notes)]


def score_tables(evaluation: Evaluation) -> list[Table]:
    exact = score_rows(evaluation.exact)
    if evaluation.intervals:
        ranges = (f"{low:.1f}-{high:.1f}" for low, high in evaluation.intervals.values())
        exact.insert(-1, ["  95% interval", *ranges, "", ""])
    return [
        Table("Exact spans", exact, range(1, 6)),
        Table("Overlapping spans", score_rows(evaluation.overlap), range(1, 6)),
    ]


def error_tables(evaluation: Evaluation, examples: int | None = None) -> list[Table]:
    """The count of each kind of error, then the commonest `examples` of each."""
    errors = evaluation.errors
    totals = [[kind, f"{errors[kind].total:,}", meaning] for kind, meaning in ERROR_KINDS.items()]
    tables = [Table("Errors", [["kind", "count", "meaning"], *totals], range(1, 2))]
    for kind, (_, commonest) in errors.items():
        if commonest:
            sides = [side for side, name in commonest[0][0]._asdict().items() if name]
            rows = [
                [f"{count:,}", *(quoted(name) for name in mistake if name)]
                for mistake, count in commonest[:examples]
            ]
            tables.append(Table(f"Commonest errors: {kind}", [["count", *sides], *rows], range(1)))
    return tables


def score_rows(scores: Scores) -> list[list[str]]:
    def row(name: str, counts: Counts) -> list[str]:
        percentages = (f"{getattr(counts, metric):.2f}" for metric in METRICS)
        return [name, *percentages, f"{counts.gold:,}", f"{counts.predicted:,}"]

    return [
        ["label", "precision", "recall", "F1", "gold", "predicted"],
        *(row(label, counts) for label, counts in scores.labels.items()),
        row("micro average", scores.micro),
        ["macro average", *(f"{value:.2f}" for value in scores.macro.values()), "", ""],
    ]


def quoted(name: Name) -> str:
    text = name.text
    if len(text) > _LONGEST_EXAMPLE:  # keep both ends, where boundary errors show
        text = f"{text[: _LONGEST_EXAMPLE // 2]}...{text[-_LONGEST_EXAMPLE // 2 :]}"
    return f'"{text}" {name.label}'
