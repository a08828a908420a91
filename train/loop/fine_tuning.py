"""Turns a job into one that goes on from a trained model, and tells what that did to its labels."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from export.contents import read_trained
from keras_orthner.commands.shell import say
from keras_orthner.documents import Document, Entity
from keras_orthner.errors import OrthnerError
from keras_orthner.inference.text.cutting import cut
from keras_orthner.scoring import score_labels
from keras_orthner.settings import Task
from keras_orthner.tagger import Tagger
from train.corpora import load_corpus
from train.environment import tagger_of
from train.jobs import Job, Part

FEW_SENTENCES = 500  # with fewer, training the whole model for a new label harms the old ones
_FEW_FOR_ALL = (
    f"note: no label is new, so every weight learns from under {FEW_SENTENCES} sentences, and the "
    "model may get worse on other text. To improve a label that you added, train again from the "
    "model that lacked it, with all of your sentences."
)


def starting_from(job: Job, export: Path, tune: Literal["auto", "new", "all"] = "auto") -> Job:
    """The model keeps its CRFs, and new labels get one more."""
    model = read_trained(export)
    known, tasks = model.config.labels, list(model.config.tasks)
    new = tuple(label for task in job.tasks for label in task.labels if label not in known)
    if new:
        tasks.append(Task(job.tasks[0].name, new))
    elif tune == "new":
        raise OrthnerError("The model has all of the data's labels. Leave out --tune new.")
    if tune == "auto":
        few = _sentences(job.train) < FEW_SENTENCES
        tune = "new" if new and few else "all"
        if few and not new:
            say(_FEW_FOR_ALL)
    tagger = tagger_of(model)
    return replace(
        job,
        trained_on=f"{model.trained_on}, then {job.trained_on}",
        train=tuple(part if tune == "new" else _completed(part, tagger) for part in job.train),
        tasks=tuple(tasks),
        architecture=model.config.architecture,
        vectors="none",
        init=export,
        tune=tune,
        text_rules_version=model.text_rules.version,
    )


def changes(before: Tagger, after: Tagger, dev: Sequence[Part]) -> dict[str, dict[str, int]]:
    """The old labels' mentions, in the development text and in the sample's, which has them all."""
    sample = load_corpus("sample")
    texts = [*(d for part in dev for d in part.documents), *sample.dev, *sample.test]
    counts = score_labels(before.stream(texts), after.stream(texts, labels=before.labels))
    return {
        label: {"kept": c.true_positives, "lost": c.false_negatives, "added": c.false_positives}
        for label, c in counts.items()
    }


def _sentences(parts: Sequence[Part]) -> int:
    return sum(len(text.firsts) for text in cut(d.text for part in parts for d in part.documents))


def _completed(part: Part, tagger: Tagger) -> Part:
    """Where the part lacks one of the model's labels, the model's own mentions stand in for gold.

    Otherwise training would teach it that there are none.
    """
    if not (missing := set(tagger.labels) - part.labels):
        return part
    pairs = zip(part.documents, tagger.stream(part.documents, labels=missing), strict=True)
    documents = [_merged(tagger.labels, *pair) for pair in pairs]
    return replace(part, documents=documents, labels=part.labels | missing)


def _merged(known: Collection[str], gold: Document, predicted: Document) -> Document:
    """Gold of a `known` label keeps out any other but one inside it, as a gene in a disease.

    Gold of a new label keeps out one on its own span alone, and so takes that span over.
    """
    owners = {at: e for e in gold.entities if e.label in known for at in range(e.start, e.end)}
    taken = {entity[:2] for entity in gold.entities}

    def fits(entity: Entity) -> bool:
        touched = {owners[offset] for offset in range(entity.start, entity.end) if offset in owners}
        return entity[:2] not in taken and all(
            other.start <= entity.start and entity.end <= other.end for other in touched
        )

    return replace(gold, entities=(*gold.entities, *filter(fits, predicted.entities)))
