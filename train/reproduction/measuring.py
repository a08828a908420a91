"""From a finished run to its result."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from keras_orthner.errors import OrthnerError
from keras_orthner.evaluation.bootstrap import METRICS, score_documents
from keras_orthner.evaluation.unseen import keep_unseen, unseen_recall
from keras_orthner.scoring import Counts
from keras_orthner.tagger import Tagger
from train import bc2gm, runs
from train.corpora import Corpus
from train.reproduction.fingerprints import fingerprint, settings_of
from train.reproduction.results import Result, pack


def measure(run: Path, corpus: Corpus, settings: Mapping[str, Any]) -> Result:
    config, metrics = runs.read_json(run / runs.CONFIG), runs.read_json(run / runs.METRICS)
    # The table takes hours, and each run reads the recipe anew.
    if settings_of(config, settings["vectors"], settings["text_rules"]) != settings:
        raise OrthnerError(
            f"The recipe or the data changed before {run} began. Delete it, and start again."
        )
    with Tagger.load(run) as tagger:
        predicted = tagger.tag(corpus.test)
    lenient: dict[str, float] | None = None
    if corpus.name == "bc2gm":
        counts = bc2gm.score_with_alternatives(corpus.test, predicted, bc2gm.load_alternatives())
        lenient = {metric: getattr(counts, metric) for metric in METRICS}
    unseen = score_documents(keep_unseen(corpus.test, corpus.train), predicted)
    history = metrics["history"]
    return Result(
        corpus=corpus.name,
        architecture=config["architecture"],
        seed=config["seed"],
        fingerprint=fingerprint(settings),
        settings=settings,
        dev=metrics["dev"],
        test=metrics["test"],
        test_with_alternatives=lenient,
        unseen_recall=unseen_recall(corpus.test, predicted, corpus.train),
        best_epoch=metrics["best_epoch"],
        dev_f1_by_epoch=[round(epoch["dev_f1"], 2) for epoch in history],
        loss_by_epoch=[round(epoch["loss"], 4) for epoch in history],
        train_seconds=round(sum(epoch["seconds"] for epoch in history)),
        train_tokens_per_second=metrics["train_tokens_per_second"],
        test_counts=pack(score_documents(corpus.test, predicted)),
        # A prediction of a seen name is no error, so only recall is kept.
        unseen_counts=pack([Counts(c.true_positives, 0, c.false_negatives) for c in unseen]),
    )
