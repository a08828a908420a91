"""Turns a job into one that goes on from a trained model."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from keras_orthner.documents import Document, Entity
from keras_orthner.settings import Task
from keras_orthner.tagger import Tagger
from train.environment import load_tagger
from train.jobs import Job, Part


def starting_from(job: Job, export: Path) -> Job:
    """The model keeps its CRFs, and new labels get one more.

    Where the data lacks one of the model's labels, the model's own mentions stand in for
    gold ones. Otherwise training would teach it that there are none.
    """
    with load_tagger(export) as tagger:
        info = tagger._info
        parts = tuple(completed(part, tagger, tagger.labels) for part in job.train)
    tasks = [Task(task["name"], tuple(task["labels"])) for task in info["tasks"]]
    for task in job.tasks:
        if new := tuple(label for label in task.labels if label not in tagger.labels):
            tasks.append(Task(task.name, new))
    return replace(
        job,
        trained_on=f"{info['trained_on']}, then {job.trained_on}",
        train=parts,
        tasks=tuple(tasks),
        architecture=info["architecture"],
        vectors="none",
        init=export,
        text_rules_version=info["text_rules_version"],
    )


def completed(part: Part, tagger: Tagger, labels: Iterable[str]) -> Part:
    """Add the tagger's mentions of those `labels` that the part is not annotated for."""
    if not (missing := set(labels) - part.labels):
        return part
    predicted = tagger.stream(part.documents, labels=missing)
    documents = list(map(partial(_merged, tagger.labels), part.documents, predicted))
    return replace(part, documents=documents, labels=part.labels | missing)


def _merged(known: Collection[str], gold: Document, predicted: Document) -> Document:
    """Gold of a `known` label keeps out any other but one inside it, as a gene in a disease.

    A new label keeps out nothing: it may well be another name for an old one.
    """
    owners = {at: e for e in gold.entities if e.label in known for at in range(e.start, e.end)}

    def fits(entity: Entity) -> bool:
        touched = {owners[offset] for offset in range(entity.start, entity.end) if offset in owners}
        return all(
            other.start <= entity.start and entity.end <= other.end and other.text != entity.text
            for other in touched
        )

    return replace(gold, entities=(*gold.entities, *filter(fits, predicted.entities)))
