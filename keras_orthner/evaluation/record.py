"""An evaluation as JSON values. Scripts depend on these keys; docs/evaluation.md lists them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from keras_orthner.evaluation.bootstrap import METRICS
from keras_orthner.evaluation.results import Errors, Evaluation, Scores
from keras_orthner.scoring import Counts


def as_record(evaluation: Evaluation, system: Mapping[str, str]) -> dict[str, Any]:
    intervals = {metric: list(interval) for metric, interval in evaluation.intervals.items()}
    return {
        **{key: system.get(key) for key in ("model", "recipe", "trained_on", "predictions")},
        "documents": len(evaluation.documents),
        **_metrics(evaluation.exact.micro),  # at the top, as in a run's metrics.json
        "interval": intervals or None,
        "exact": scores_record(evaluation.exact),
        "overlap": scores_record(evaluation.overlap),
        "errors": {kind: _errors(errors) for kind, errors in evaluation.errors.items()},
        "unscored": evaluation.unscored,
        "notes": evaluation.notes,
    }


def _metrics(counts: Counts) -> dict[str, float]:
    return {metric: getattr(counts, metric) for metric in METRICS}


def scores_record(scores: Scores) -> dict[str, Any]:
    def row(counts: Counts) -> dict[str, float]:
        return _metrics(counts) | asdict(counts)

    labels = {label: row(counts) for label, counts in scores.labels.items()}
    return {"micro": row(scores.micro), "macro": scores.macro, "labels": labels}


def _errors(errors: Errors) -> dict[str, Any]:
    commonest = [
        {
            "gold": gold._asdict() if gold else None,
            "predicted": predicted._asdict() if predicted else None,
            "count": count,
        }
        for (gold, predicted), count in errors.commonest
    ]
    return {"count": errors.total, "commonest": commonest}
