"""What a stopped run needs to go on from its last finished epoch."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import tensorflow as tf

from keras_orthner.formats.files import whole_file


@dataclass
class Progress:
    history: list[dict[str, float]] = field(default_factory=list)  # a record for each epoch
    best_weights: list[np.ndarray] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        """From 1. Of equal scores, the later one has had more training."""
        return int(max((epoch["dev_f1"], epoch["epoch"]) for epoch in self.history)[1])


def save_checkpoint(path: Path, progress: Progress, variables: Sequence[tf.Variable]) -> None:
    arrays = [*(variable.numpy() for variable in variables), *progress.best_weights]
    with whole_file(path) as file:
        np.savez(file, *arrays, history=json.dumps(progress.history))


def load_checkpoint(path: Path, variables: Sequence[tf.Variable]) -> Progress:
    if not path.exists():
        return Progress()
    with np.load(path) as stored:
        arrays = [stored[f"arr_{index}"] for index in range(len(stored.files) - 1)]
        history = json.loads(str(stored["history"]))
    for variable, value in zip(variables, arrays, strict=False):
        variable.assign(value)
    return Progress(history, arrays[len(variables) :])
