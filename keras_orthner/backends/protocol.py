"""Where a Tagger sends its texts: to an export in this process, or to a server."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from keras_orthner.stored import LoadedExport

# What a Tagger reads of `serving_default`. It slices the mention from its own text.
OUTPUTS = ("status", "count", "start", "end", "label", "score")


class Backend(Protocol):
    """Answers `serving_default`. `predict` is called from up to `in_flight` threads at once."""

    max_rows: int
    max_bytes: int  # of a request; a single longer text goes alone
    in_flight: int

    def info(self) -> Mapping[str, Any]: ...

    def predict(self, texts: Sequence[bytes]) -> Mapping[str, Any]:
        """Return each of OUTPUTS as an array with a row per text; labels are bytes."""

    def close(self) -> None: ...


class LocalBackend:
    """An export in this process, with one single-threaded request on each core."""

    max_rows = 2048
    max_bytes = 260_000  # more is no faster, and takes more memory

    def __init__(self, folder: Path, threads: int) -> None:
        self.in_flight = threads
        self._export = LoadedExport(folder)
        self._info = self._export.info()
        # The first request prepares the graph, and several at once would each do that.
        self.predict([])

    def info(self) -> Mapping[str, Any]:
        return self._info

    def predict(self, texts: Sequence[bytes]) -> Mapping[str, Any]:
        import numpy as np

        # As objects: a fixed-width array would pad every text, and lose trailing NULs.
        return self._export.run("serving_default", {"text": np.array(texts, object)}, OUTPUTS)

    def close(self) -> None:
        self._export.close()
