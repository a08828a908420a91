"""All that an export stores of a model, from which NumPy tags and Keras builds it again."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from keras_orthner.errors import OrthnerError
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.text.sentences import MAX_SENTENCE_TOKENS
from keras_orthner.inference.text.tables import TextRules, text_rules
from keras_orthner.inference.text.words import MAX_WORD_CHARACTERS, Vocabularies
from keras_orthner.settings import ModelConfig
from keras_orthner.stored import (
    FORMAT_VERSION,
    MAX_CHARACTERS,
    damaged,
    find_export,
    read_description,
)

VARIABLES = Path("variables", "variables.data-00000-of-00001")


@dataclass(frozen=True)
class TrainedModel:
    config: ModelConfig
    vocabularies: Vocabularies
    weights: Mapping[str, np.ndarray]
    recipe: str
    trained_on: str
    document_rules: bool = False
    calibrations: tuple[Calibration, ...] = ()  # one for each task, or none
    text_rules: TextRules = field(default_factory=text_rules)

    def info(self) -> dict[str, Any]:
        """The answer of the `info` signature."""
        return {
            "format_version": FORMAT_VERSION,
            "text_rules_version": self.text_rules.version,
            "labels": list(self.config.labels),
            "tasks": [{"name": t.name, "labels": list(t.labels)} for t in self.config.tasks],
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

    def description(self, variables: bytes) -> str:
        """Everything but the arrays, and where those lie in the SavedModel's variables."""
        stored = {
            **self.info(),
            "config": asdict(self.config),
            "calibrations": [asdict(calibration) for calibration in self.calibrations],
            "variables": {
                "crc32": zlib.crc32(variables),
                "weights": _locate(self.weights, variables),
                "character_tables": _locate(self.text_rules.tables, variables),
            },
            "vocabularies": vars(self.vocabularies),
        }
        return json.dumps(stored, separators=(",", ":"))

    @classmethod
    def described(
        cls, stored: Mapping[str, Any], weights: Mapping[str, np.ndarray], rules: TextRules
    ) -> TrainedModel:
        return cls(
            ModelConfig.from_json(stored["config"]),
            Vocabularies(**{kind: tuple(words) for kind, words in stored["vocabularies"].items()}),
            weights,
            stored["recipe"],
            stored["trained_on"],
            stored["document_rules"],
            tuple(Calibration(**calibration) for calibration in stored["calibrations"]),
            rules,
        )


def map_model(folder: Path, stored: Mapping[str, Any]) -> TrainedModel:
    """An export of format 2, given its description. Its arrays stay in the file."""
    try:
        variables, places = np.memmap(folder / VARIABLES, mode="r"), stored["variables"]
        if zlib.crc32(variables.data) != places["crc32"]:
            raise damaged(folder, "its weights fail their checksum")
        weights, tables = (_mapped(places[n], variables) for n in ("weights", "character_tables"))
        rules = TextRules(stored["text_rules_version"], tables)
        return TrainedModel.described(stored, weights, rules)
    except OrthnerError:
        raise
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise damaged(folder, f"{type(error).__name__} on reading it") from error


@cache
def pretrained_rules() -> TextRules:
    folder = find_export()
    return map_model(folder, read_description(folder)).text_rules


def _locate(arrays: Mapping[str, np.ndarray], variables: bytes) -> dict[str, Any]:
    """TensorFlow writes each variable's bytes as they are."""
    return {
        name: {"dtype": a.dtype.str, "shape": a.shape, "offset": variables.index(a.tobytes())}
        for name, a in arrays.items()
    }


def _mapped(places: Mapping[str, Any], variables: np.ndarray) -> dict[str, np.ndarray]:
    # NumPy would copy an unaligned array at every use. The large table is of bytes, so never is.
    return {
        name: np.require(np.ndarray(buffer=variables, **place), requirements="A")
        for name, place in places.items()
    }
