"""What the linker has learnt from annotated corpora. `python -m train.linker` makes it."""

from __future__ import annotations

import gzip
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from keras_orthner.errors import FileError
from keras_orthner.formats.files import write_text
from keras_orthner.linking.arrays import Arrays
from keras_orthner.linking.ranker import Ranker
from keras_orthner.linking.tables import VOCABULARIES

FORMAT = 2
JOINER = "|"  # between the ids of a name that stands for several concepts


class Usage(NamedTuple):
    """In how many gold and how many model-labelled documents a name took an id."""

    name: str
    id: str
    gold: int
    silver: int


class Known(NamedTuple):
    """A concept's preferred name. Orthologous genes share a `family`."""

    name: str
    detail: str = ""
    family: str = ""


class Counts(NamedTuple):
    """What was learnt of one label. `successors` has the current id for each retired one.

    `vectors` has the terms' meanings, if the label has them.
    """

    usages: list[Usage]
    concepts: dict[str, Known]
    successors: dict[str, str]
    vectors: Arrays | None = None


def model_name(label: str, with_vocabulary: bool) -> str:
    return f"{label} with its vocabulary" if with_vocabulary else label


@dataclass(frozen=True)
class Learnt:
    folder: Path = Path(__file__).parent

    def counts(self, label: str) -> Counts:
        stored = self._read(VOCABULARIES[label])
        concepts = {id: Known(*known) for id, known in stored["concepts"].items()}
        usages, vectors = [Usage(*row) for row in stored["usages"]], None
        if stored["vectors"]:
            index = self.index(label)
            vectors = {name: index[name] for name in stored["vectors"]}
        return Counts(usages, concepts, stored["successors"], vectors)

    def index(self, label: str) -> dict[str, np.ndarray]:
        """The counts, indexed beforehand for use with no vocabulary."""
        with np.load(self.folder / f"{VOCABULARIES[label]}.npz") as arrays:
            return dict(arrays)

    def rankers(self, label: str, *, with_vocabulary: bool) -> dict[str, Ranker]:
        """The ranker of each step."""
        stored = self._model["rankers"][model_name(label, with_vocabulary)]
        return {step: Ranker(*map(np.array, weights)) for step, weights in stored.items()}

    def digest(self, label: str | None = None) -> str:
        """Of one label's counts, or else of the rankers."""
        name = VOCABULARIES[label] if label else "model"
        return sha256(self._path(name).read_bytes()).hexdigest()

    def write_counts(self, label: str, counts: Counts) -> None:
        """The vectors are stored once, by `write_index`. Their digests stand in for them here."""
        digests = {name: sha256(x.data).hexdigest() for name, x in (counts.vectors or {}).items()}
        self._write(VOCABULARIES[label], {**counts._asdict(), "vectors": digests})

    def write_index(self, label: str, index: Mapping[str, Any]) -> None:
        np.savez_compressed(self.folder / f"{VOCABULARIES[label]}.npz", **index)

    def write_model(self, rankers: Mapping[str, Mapping[str, Ranker]]) -> None:
        """`rankers` has the steps under each `model_name`."""
        weights = {
            name: {step: [part.round(5).tolist() for part in steps[step]] for step in steps}
            for name, steps in rankers.items()
        }
        self._write("model", {"rankers": weights})

    @cached_property
    def _model(self) -> dict[str, Any]:
        return self._read("model")

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json.gz"

    def _write(self, name: str, content: Mapping[str, Any]) -> None:
        write_text(self._path(name), [json.dumps({"format": FORMAT, **content}, sort_keys=True)])

    def _read(self, name: str) -> dict[str, Any]:
        content = json.loads(gzip.decompress(self._path(name).read_bytes()))
        if content["format"] != FORMAT:
            cause = f"it has format {content['format']}, and this release reads {FORMAT}"
            raise FileError(self._path(name), None, cause, "Install keras-orthner again")
        return content
