"""The scores of ids, as tables and as JSON values."""

from __future__ import annotations

from dataclasses import asdict, astuple
from typing import Any

from keras_orthner.evaluation.concepts import Accuracy, LinkScores
from keras_orthner.evaluation.record import scores_record
from keras_orthner.evaluation.results import Name, Scores
from keras_orthner.evaluation.tables import Table, quoted, score_rows


def link_tables(scores: LinkScores) -> list[Table]:
    def row(name: str, each: Accuracy) -> list[str]:
        shares = (each.percent(count) for count in (each.right, each.partly, each.unlinked))
        return [name, *(f"{share:.2f}" for share in shares), f"{each.mentions:,}"]

    def named(ids: tuple[str, ...]) -> str:
        return ", ".join(f"{id} {scores.names.get(id, '')}".strip() for id in ids) or "none"

    accuracy = [
        ["label", "all ids right", "one right", "no id", "gold"],
        *(row(label, each) for label, each in scores.on_gold.items()),
        row("micro average", _total(scores)),
    ]
    tables = [
        Table("Ids of the gold's mentions", accuracy, range(1, 5)),
        Table("Spans and ids, end to end", score_rows(Scores(scores.end_to_end)), range(1, 6)),
    ]
    if scores.confusions:
        rows = [
            [f"{count:,}", quoted(Name(text, label)), named(gold), named(predicted)]
            for (text, label, gold, predicted), count in scores.confusions
        ]
        headings = ["count", "mention", "gold", "predicted"]
        tables.append(Table("Commonest confusions of ids", [headings, *rows], range(1)))
    return tables


def link_record(scores: LinkScores) -> dict[str, Any]:
    def row(each: Accuracy) -> dict[str, float]:
        return {"accuracy": each.percent(each.right), **asdict(each)}

    labels = {label: row(each) for label, each in scores.on_gold.items()}
    return {
        "gold_mentions": {"micro": row(_total(scores)), "labels": labels},
        "end_to_end": scores_record(Scores(scores.end_to_end)),
        "confusions": [{**each._asdict(), "count": count} for each, count in scores.confusions],
    }


def _total(scores: LinkScores) -> Accuracy:
    return Accuracy(*map(sum, zip(*map(astuple, scores.on_gold.values()), strict=True)))
