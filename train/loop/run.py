"""From a job to a finished run."""

from __future__ import annotations

import math
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras

from export.contents import read_trained
from export.writing import write_export
from keras_orthner.commands.options import say_notes
from keras_orthner.commands.shell import say
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.tables import text_rules
from keras_orthner.inference.text.words import WordLookup
from keras_orthner.model.network import (
    assign_weights,
    build_model,
    named_weights,
    trainable_weights,
)
from keras_orthner.scoring import Counts, score
from keras_orthner.stored.model import TrainedModel
from keras_orthner.tagger import Tagger
from train import runs
from train.data.batches import Batches
from train.data.examples import Examples, make_examples
from train.environment import load_tagger, tagger_of
from train.jobs import Job, Part
from train.loop import starting_weights
from train.loop.calibration import calibrate
from train.loop.callbacks import Supervisor
from train.loop.checkpoints import Progress
from train.loop.fine_tuning import changes
from train.loop.new_labels import UNSTRETCHED, fit_last_task
from train.loop.report import FEW_MENTIONS
from train.loop.step import Trainer

_MOST_EPOCHS = 100  # that `min_steps` may ask for


def train(job: Job, run: Path, *, resume: bool = False) -> dict[str, Any]:
    """Write the run's folder, and return its metrics."""
    keras.utils.set_random_seed(job.seed)
    initial = read_trained(job.init) if job.init else None
    rules = initial.text_rules if initial else text_rules(job.text_rules_version)
    examples = make_examples(job.train, job.tasks, job.names, rules)
    if not examples.words:
        raise OrthnerError("The training set has no text. Check the files that --train names.")
    say_notes(examples.notes)
    start = starting_weights.for_job(job, examples, initial)
    dev_mentions = sum(len(d.entities) for part in job.dev for d in part.documents)
    with runs.claim(run, {**job.config(), "starting_point": start.digest()}, resume):
        if initial and job.tune == "new":
            trained = fit_last_task(_model(job, examples, start), examples, tagger_of(initial))
            progress = Progress()
        else:
            trained, progress = _fit(job, run, examples, start)
        if job.recipe.calibrated or job.tune == "new":
            trained = _calibrated(trained, job, start, dev_mentions)
        _save(trained, run)
        with load_tagger(run) as tagger:
            metrics = {
                "dev": _figures(_score(tagger, job.dev)),
                "test": _figures(_score(tagger, job.test)) if job.test else None,
                "dev_mentions": dev_mentions,
                "old_labels": initial and changes(tagger_of(initial), tagger, job.dev),
                "recipe": job.recipe.name,
                "trained_on": job.trained_on,
                **_course(progress),
            }
        runs.write_json(run / runs.METRICS, metrics)
    return metrics


def _model(job: Job, examples: Examples, start: starting_weights.Start) -> TrainedModel:
    return TrainedModel(
        start.config,
        start.vocabularies,
        start.weights,
        job.recipe.name,
        job.trained_on,
        start.document_rules,
        text_rules=examples.rules,
    )


def _fit(
    job: Job, run: Path, examples: Examples, start: starting_weights.Start
) -> tuple[TrainedModel, Progress]:
    recipe, lookup = (
        job.recipe,
        WordLookup(Characters(numpy_ops, examples.rules), start.vocabularies),
    )
    network = build_model(start.config, recipe.dropout)
    assign_weights(network, start.config, start.weights)
    batches = Batches(examples, lookup, recipe, job.seed)
    steps = batches.steps_per_epoch
    epochs = max(recipe.epochs, min(math.ceil(recipe.min_steps / steps), _MOST_EPOCHS))

    config = start.config
    weights = named_weights(network, config)

    def model_now() -> TrainedModel:
        now = {name: variable.numpy() for name, variable in weights.items()}
        return replace(_model(job, examples, start), weights=now)

    def dev_f1() -> float:
        return _score(tagger_of(model_now()), job.dev).f1

    tuned = list(trainable_weights(network, config).values())
    trainer = Trainer(network, tuned, len(config.tasks), recipe, epochs * steps)
    supervisor = Supervisor(trainer, run, dev_f1, recipe.patience)
    if done := len(supervisor.progress.history):
        say(f"Resuming after epoch {done}.")
    if done < epochs and not supervisor.out_of_patience():
        trainer.fit(
            batches.dataset(done, epochs),
            initial_epoch=done,
            epochs=epochs,
            steps_per_epoch=steps,
            callbacks=[supervisor],
            shuffle=False,
            verbose=0,
        )
    supervisor.restore_best()
    return model_now(), supervisor.progress


def _calibrated(
    model: TrainedModel, job: Job, start: starting_weights.Start, dev_mentions: int
) -> TrainedModel:
    """A task that did not learn, or that the dev set says too little of, keeps its line."""
    lines = {task: start.calibrations.get(task, Calibration()) for task in job.tasks}
    if job.tune == "new":
        lines[job.tasks[-1]] = UNSTRETCHED
    if job.tune == "all" or dev_mentions >= FEW_MENTIONS:
        gold, predicted = _predict(tagger_of(model), job.dev)
        for task in job.tasks if job.tune == "all" else job.tasks[-1:]:
            lines[task] = calibrate(gold, predicted, task.labels) or lines[task]
    return replace(model, calibrations=tuple(lines.values()))


def _save(trained: TrainedModel, run: Path) -> None:
    model = build_model(trained.config)
    assign_weights(model, trained.config, trained.weights)
    draft = run / runs.CHECKPOINT / runs.MODEL
    model.save(draft)
    draft.replace(run / runs.MODEL)
    shutil.rmtree(run / runs.EXPORT, ignore_errors=True)  # of a run killed at its very end
    write_export(trained, run / runs.EXPORT)


def _predict(tagger: Tagger, parts: Sequence[Part]) -> tuple[list[Document], list[Document]]:
    """Gold and predictions. A part is asked only for the labels that it is annotated for."""
    gold = [document for part in parts for document in part.documents]
    return gold, [d for part in parts for d in tagger.stream(part.documents, labels=part.labels)]


def _score(tagger: Tagger, parts: Sequence[Part]) -> Counts:
    return score(*_predict(tagger, parts))


def _figures(counts: Counts) -> dict[str, float]:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}


def _course(progress: Progress) -> dict[str, Any]:
    if not progress.history:
        return {"train_tokens_per_second": None, "best_epoch": None, "history": []}
    timed = progress.history[1:] or progress.history  # the first epoch also builds the graph
    speed = sum(epoch["tokens"] for epoch in timed) / sum(epoch["seconds"] for epoch in timed)
    return {
        "train_tokens_per_second": round(speed),
        "best_epoch": progress.best_epoch,
        "history": progress.history,
    }
