"""The shape of a network. It needs no TensorFlow, and is stored as JSON with each model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

INPUTS = ("word", "char", "orth_word", "orth_char")
# The paper's model and its four baselines, by the inputs that each reads.
ARCHITECTURES = {
    "feedforward": ("word",),
    "bilstm": ("word",),
    "char-bilstm": ("char",),
    "cnn-bilstm": ("word", "char"),
    "orth-cnn-bilstm": INPUTS,
}
CHARACTER_WINDOW = 3
TOKEN_WINDOW = 5  # of the feed-forward baseline


@dataclass(frozen=True)
class Task:
    """The labels of one CRF. Mentions of different tasks may overlap."""

    name: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Sizes:
    """Widths of the layers. The defaults are the paper's, but for `units`, which it leaves open."""

    word: int = 200
    character: int = 30
    char_filters: int = 200
    orth_word: int = 200
    orth_char_filters: int = 200
    units: int = 100  # in each direction


@dataclass(frozen=True)
class ModelConfig:
    """The counts of ids include padding and the unknown entry.

    Word ids below `tuned_words` have trainable vectors; the `fixed_words` after them do not.
    """

    architecture: str
    tasks: tuple[Task, ...]
    sizes: Sizes
    tuned_words: int
    fixed_words: int
    characters: int
    orth_words: int

    @property
    def inputs(self) -> tuple[str, ...]:
        return ARCHITECTURES[self.architecture]

    @property
    def recurrent(self) -> bool:
        return self.architecture != "feedforward"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for task in self.tasks for label in task.labels)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> ModelConfig:
        tasks = tuple(Task(task["name"], tuple(task["labels"])) for task in stored["tasks"])
        return cls(**{**stored, "tasks": tasks, "sizes": Sizes(**stored["sizes"])})
