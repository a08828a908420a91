"""All that an export stores of a model, from which the Keras model can be built again."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from keras_orthner.errors import OrthnerError
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.text import RULES_VERSION
from keras_orthner.inference.text.sentences import MAX_SENTENCE_TOKENS
from keras_orthner.inference.text.words import MAX_WORD_CHARACTERS, Vocabularies
from keras_orthner.settings import ModelConfig
from keras_orthner.stored import FORMAT_VERSION, MAX_CHARACTERS, parse_info

DESCRIPTION = Path("assets.extra", "model.json")


@dataclass(frozen=True)
class TrainedModel:
    config: ModelConfig
    vocabularies: Vocabularies
    weights: Mapping[str, np.ndarray]
    recipe: str
    trained_on: str
    document_rules: bool = False
    calibrations: tuple[Calibration, ...] = ()  # one for each task, or none

    def info(self) -> dict[str, Any]:
        """The answer of the `info` signature."""
        return {
            "format_version": FORMAT_VERSION,
            "text_rules_version": RULES_VERSION,
            "labels": self.config.labels,
            "tasks": [asdict(task) for task in self.config.tasks],
            "architecture": self.config.architecture,
            "recipe": self.recipe,
            "trained_on": self.trained_on,
            "document_rules": self.document_rules,
            "limits": {
                "text_characters": MAX_CHARACTERS,
                "sentence_tokens": MAX_SENTENCE_TOKENS,
                "word_characters": MAX_WORD_CHARACTERS,
            },
        }

    def description(self) -> str:
        """Everything but the weights, which are the SavedModel's variables."""
        stored = {
            **self.info(),
            "config": asdict(self.config),
            "calibrations": [asdict(calibration) for calibration in self.calibrations],
            "vocabularies": vars(self.vocabularies),
        }
        return json.dumps(stored, separators=(",", ":"))


def read_trained(folder: Path) -> TrainedModel:
    """Read one version of an export."""
    try:
        stored = parse_info((folder / DESCRIPTION).read_bytes(), str(folder))
        checkpoint = tf.train.load_checkpoint(str(folder / "variables" / "variables"))
        weights = {
            key.split("/")[1]: checkpoint.get_tensor(key)
            for key in checkpoint.get_variable_to_shape_map()
            if key.startswith("named_weights/")
        }
    except (FileNotFoundError, json.JSONDecodeError, tf.errors.OpError, IndexError) as error:
        raise OrthnerError(
            f"{folder} is damaged, or no export of ours ({type(error).__name__} on reading it). "
            "Name a run made by `python -m train.fit`."
        ) from error
    return TrainedModel(
        ModelConfig.from_json(stored["config"]),
        Vocabularies(**{kind: tuple(entries) for kind, entries in stored["vocabularies"].items()}),
        weights,
        stored["recipe"],
        stored["trained_on"],
        stored["document_rules"],
        tuple(Calibration(**calibration) for calibration in stored["calibrations"]),
    )
