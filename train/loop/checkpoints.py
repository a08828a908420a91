"""What a stopped run needs to go on from its last finished epoch."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from keras_orthner.errors import FileError
from keras_orthner.formats.files import whole_file

if TYPE_CHECKING:
    import tensorflow as tf

# What NumPy and zipfile raise, by where the damage lies.
_DAMAGE = (zipfile.BadZipFile, EOFError, KeyError, NotImplementedError, TypeError, ValueError)


@dataclass
class Progress:
    history: list[dict[str, float]] = field(default_factory=list)  # a record for each epoch
    best_weights: list[np.ndarray] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        """From 1. Of equal scores, the first: a later one may only have learnt more by heart."""
        return int(max(self.history, key=lambda epoch: epoch["dev_f1"])["epoch"])


def save_checkpoint(path: Path, progress: Progress, variables: Sequence[tf.Variable]) -> None:
    arrays = [*(variable.numpy() for variable in variables), *progress.best_weights]
    with whole_file(path) as file:
        np.savez(file, *arrays, history=json.dumps(progress.history))


def load_checkpoint(path: Path, variables: Sequence[tf.Variable]) -> Progress:
    if not path.exists():
        return Progress()
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = [stored[f"arr_{index}"] for index in range(len(stored.files) - 1)]
            history = json.loads(str(stored["history"]))
        for variable, value in zip(variables, arrays[: len(variables)], strict=True):
            variable.assign(value)
    except _DAMAGE:
        remedy = "Restore it, or delete it so that --resume starts from the first epoch"
        raise FileError(path, None, "this checkpoint is cut short or damaged", remedy) from None
    return Progress(history, arrays[len(variables) :])
