"""What a run's coordinator and its workers send each other."""

from __future__ import annotations

from collections.abc import Collection, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from keras_orthner.formats.mention_table import NO_EXTRAS, Extras
from keras_orthner.formats.source import ReadOptions, Source

if TYPE_CHECKING:
    from keras_orthner.linking.link_setup import LinkSetup
    from keras_orthner.terms.matcher import Terms


@dataclass(frozen=True, slots=True)
class Job:
    """The output folder, and every option that changes what is written there."""

    folder: Path
    format: str
    reading: ReadOptions
    min_score: float = 0.0
    labels: tuple[str, ...] = ()  # as typed; none keeps them all
    linking: LinkSetup | None = None
    terms: Terms | None = None  # travels whole, so a worker needs no file
    extras: Extras = NO_EXTRAS


@dataclass(frozen=True, slots=True)
class Task:
    """One input, its size in bytes, and its output's name below the folder."""

    source: Source
    size: int
    name: str

    @property
    def path(self) -> Path:
        assert self.source.path
        return self.source.path


Bundle = Sequence[Task]
"""Tasks that one worker takes together, and whose documents share requests."""


@dataclass(slots=True)
class Outcome:
    """What became of the task with this name. With a `failure`, nothing was written."""

    name: str
    documents: int = 0
    mentions: int = 0
    left_out: list[str] = field(default_factory=list)  # a message for each bad document
    notes: dict[str, int] = field(default_factory=dict)
    failure: str | None = None


class Engine(Protocol):
    """Where the tasks run."""

    def model_digest(self) -> str:
        """Tells this model's results from another's."""

    def run(self, job: Job, bundles: Sequence[Bundle]) -> Generator[Outcome, None, None]:
        """Yield each task's outcome once, in any order. Closing it stops the work."""


def split_labels(values: Iterable[str], known: Collection[str] = ()) -> list[str]:
    """The labels that --labels names. A comma separates them, unless it is in a known one."""
    return [
        label.strip()
        for value in values
        for label in ([value] if value in known else value.strip(",").split(","))
    ]
