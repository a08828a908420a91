"""Turns a job into one that goes on from a trained model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from keras_orthner.documents import Document, Entity
from keras_orthner.settings import Task
from keras_orthner.tagger import Tagger
from train.jobs import Job, Part


def starting_from(job: Job, export: Path) -> Job:
    """The model keeps its CRFs, and new labels get one more.

    Where the data lacks one of the model's labels, the model's own mentions stand in for
    gold ones. Otherwise training would teach it that there are none.
    """
    with Tagger.load(export) as tagger:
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
    )


def completed(part: Part, tagger: Tagger, labels: Iterable[str]) -> Part:
    """Add the tagger's mentions of those `labels` that the part is not annotated for."""
    if not (missing := set(labels) - part.labels):
        return part
    predicted = tagger.stream(part.documents, labels=missing)
    documents = list(map(_merged, part.documents, predicted))
    return replace(part, documents=documents, labels=part.labels | missing)


def _merged(gold: Document, predicted: Document) -> Document:
    """A gold mention keeps out any other, but one inside it, as a gene in a disease's name."""
    owners = {offset: e for e in gold.entities for offset in range(e.start, e.end)}

    def fits(entity: Entity) -> bool:
        touched = {owners[offset] for offset in range(entity.start, entity.end) if offset in owners}
        return all(
            other.start <= entity.start and entity.end <= other.end and other.text != entity.text
            for other in touched
        )

    return replace(gold, entities=(*gold.entities, *filter(fits, predicted.entities)))
