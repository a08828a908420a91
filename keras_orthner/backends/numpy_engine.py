"""Runs a model in NumPy, from the code that its SavedModel was traced from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from keras_orthner.backends.word_cache import WordCache
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.pipeline import FILLER, Pipeline, row_places
from keras_orthner.inference.text import RULES_VERSION
from keras_orthner.inference.text.cutting import tokenize_strings
from keras_orthner.stored import ANSWERED, INVALID, MAX_CHARACTERS, TOO_LONG
from keras_orthner.stored.model import TrainedModel

# Part of each request holds the interpreter lock, so more would only add memory.
_MOST_IN_FLIGHT = 8


class NumpyBackend:
    """One single-threaded request on each core."""

    max_rows = 2048
    max_bytes = 240_000  # about one block of the encoder

    def __init__(self, model: TrainedModel, threads: int) -> None:
        self.in_flight = min(threads, _MOST_IN_FLIGHT)
        self._info, self._pipeline = model.info(), Pipeline(numpy_ops, model)
        self._labels = np.array([label.encode() for label in model.config.labels], object)
        self._cache = self._empty_cache()

    def info(self) -> Mapping[str, Any]:
        return self._info

    def predict(self, texts: Sequence[bytes]) -> Mapping[str, Any]:
        pipeline, decoded = self._pipeline, list(map(_decoded, texts))
        strings = [*(text for text, _ in decoded), FILLER]
        tokens = tokenize_strings(pipeline.characters, pipeline.lookup.knows, strings)
        with self._cache.request() as project:
            found = pipeline.mentions(tokens, project)

        place = row_places(numpy_ops, found.count, found.count.max(initial=0)) - 1
        columns = {
            "start": found.start - found.text_origin,
            "end": found.end - found.text_origin,
            "label": self._labels[found.label],
            "score": found.score,
        }
        rows = {name: column[place] for name, column in columns.items()}
        reply = {
            "status": np.array([status for _, status in decoded]),
            "count": found.count,
            **rows,
        }
        return (
            {**reply, "tokens": tokens} if pipeline.characters.version == RULES_VERSION else reply
        )

    def close(self) -> None:
        self._cache = self._empty_cache()

    def _empty_cache(self) -> WordCache:
        pipeline = self._pipeline
        return WordCache(pipeline.project, pipeline.encoder.projection_width, self.in_flight)


def _decoded(payload: bytes) -> tuple[str, int]:
    try:
        text = payload.decode()
    except UnicodeDecodeError:
        return "", INVALID
    return ("", TOO_LONG) if len(text) > MAX_CHARACTERS else (text, ANSWERED)
