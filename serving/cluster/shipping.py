"""Sends a model to the executors, and loads it once in each of their Python workers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from keras_orthner.bulk.model_files import digest_of
from keras_orthner.errors import OrthnerError
from keras_orthner.tagger import Tagger

# Spark reuses a Python worker for task after task, and this outlives them.
_loaded: dict[tuple[str, str], Tagger] = {}


@dataclass(frozen=True, slots=True)
class ShippedModel:
    digest: str
    files: Any  # a Broadcast of `read_model_files`
    engine: str

    def tagger(self) -> Tagger:
        """Call this in a task."""
        if (key := (self.digest, self.engine)) not in _loaded:
            _loaded[key] = self._load()
        return _loaded[key]

    def _load(self) -> Tagger:
        from pyspark import TaskContext

        task = TaskContext.get()
        with TemporaryDirectory() as folder:
            for name, content in self.files.value.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(content)
            try:
                threads = max(int(task.cpus()), 1) if task else 1
                return Tagger.load(folder, threads=threads, engine=self.engine)
            except OrthnerError as error:  # the user never named this folder
                raise OrthnerError(str(error).replace(folder, "The model")) from None


def ship(context: Any, files: Mapping[str, bytes], engine: str = "auto") -> ShippedModel:
    return ShippedModel(digest_of(files), context.broadcast(files), engine)
