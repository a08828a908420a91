"""What to train, on what. It needs no TensorFlow, so mistakes are found at once."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from keras_orthner import __version__
from keras_orthner.documents import Document
from keras_orthner.inference.text import RULES_VERSION
from keras_orthner.labels import labels_of
from keras_orthner.settings import Task
from train import runs
from train.corpora import Corpus
from train.recipes import Recipe

DEFAULT_ARCHITECTURE = "orth-cnn-bilstm"
DEFAULT_SEED = 1


@dataclass(frozen=True)
class Part:
    """Documents, and the labels that they are annotated for."""

    name: str
    documents: Sequence[Document]
    labels: frozenset[str]
    share: float = 1.0  # of its sentences in each epoch of training
    model_labelled: bool = False  # then its words do not join the vocabularies
    silent_on_others: bool = False  # it may hold unmarked mentions of its task's other labels


@dataclass(frozen=True)
class Job:
    trained_on: str
    train: tuple[Part, ...]
    dev: tuple[Part, ...]
    test: tuple[Part, ...]
    tasks: tuple[Task, ...]
    recipe: Recipe
    architecture: str = DEFAULT_ARCHITECTURE
    vectors: Path | Literal["default", "none"] = "default"
    seed: int = DEFAULT_SEED
    init: Path | None = None
    tune: Literal["new", "all"] = "all"  # with `init`: the new labels alone learn, or every weight
    names: Sequence[Document] = ()  # each is one mention, to swap into training sentences
    command: str = ""
    text_rules_version: int = RULES_VERSION

    def config(self) -> dict[str, Any]:
        """The run's config.json."""
        splits = {"train": self.train, "dev": self.dev, "test": self.test}
        return {
            "format_version": runs.FORMAT_VERSION,
            "text_rules_version": self.text_rules_version,
            "version": __version__,
            "command": self.command,
            "trained_on": self.trained_on,
            "architecture": self.architecture,
            "recipe": asdict(self.recipe),
            "seed": self.seed,
            "vectors": self.vectors if isinstance(self.vectors, str) else _file(self.vectors),
            "init": self.init and str(self.init.resolve()),
            "tune": self.tune,
            "stated_labels": [
                sorted(part.labels)
                for parts in splits.values()
                for part in parts
                if part.silent_on_others
            ],
            "tasks": [asdict(task) for task in self.tasks],
            "names": _digest(self.names) if self.names else None,
            "data": {name: list(map(_summary, parts)) for name, parts in splits.items()},
        }


def corpus_job(corpus: Corpus, recipe: Recipe, **options: Any) -> Job:
    """One task, with the training set's labels. Any other label of dev or test is a miss."""
    labels = labels_of(corpus.train)
    train, dev, test = (
        (Part(corpus.name, split, frozenset(labels)),) if split else ()
        for split in (corpus.train, corpus.dev, corpus.test)
    )
    tasks = (Task(corpus.name, tuple(sorted(labels))),)
    return Job(corpus.name, train, dev, test, tasks, recipe, **options)


def _file(path: Path) -> dict[str, Any]:
    return {"path": str(path.resolve()), "bytes": path.stat().st_size}


def _summary(part: Part) -> dict[str, Any]:
    return {
        "name": part.name,
        "documents": len(part.documents),
        "share": part.share,
        "sha256": _digest(part.documents),
    }


def _digest(documents: Iterable[Document]) -> str:
    digest = hashlib.sha256()
    for document in documents:
        mentions = sorted(entity[:3] for entity in document.entities)
        digest.update(ascii((document.text, mentions)).encode())
    return digest.hexdigest()
