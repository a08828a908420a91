"""Runs an export's signatures as TensorFlow Serving does: in a session."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from keras_orthner.backends.protocol import OUTPUTS
from keras_orthner.errors import OrthnerError
from keras_orthner.runtime import import_tensorflow
from keras_orthner.stored import damaged, parse_info


class LoadedExport:
    """One version in memory. Any number of threads may call `run` at once.

    By default a request runs on its caller's thread alone, since requests side by side use
    the cores better than the ops of one request do.
    """

    def __init__(self, folder: Path, *, intra_op_threads: int = 1, inter_op_threads: int = -1):
        tf = import_tensorflow(to_tag=True)
        config = tf.compat.v1.ConfigProto(
            intra_op_parallelism_threads=intra_op_threads,
            inter_op_parallelism_threads=inter_op_threads,
            device_count={"GPU": 0},
        )
        # Grappler finds nothing to gain in this graph, and takes seconds to look.
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        self.folder = folder
        self._session = tf.compat.v1.Session(graph=tf.Graph(), config=config)
        try:
            with self._session.graph.as_default():
                graph = tf.compat.v1.saved_model.load(self._session, ["serve"], str(folder))
        except (OSError, RuntimeError, ValueError, tf.errors.OpError) as error:
            self.close()
            raise damaged(folder, f"{type(error).__name__} on loading it") from error
        self.signatures: Mapping[str, Any] = dict(graph.signature_def)

    def run(
        self, signature: str, inputs: Mapping[str, Any], outputs: Sequence[str] | None = None
    ) -> dict[str, Any]:
        """Return the named outputs, or all, as arrays. Strings go in and come out as bytes."""
        spec = self.signatures[signature]
        feeds = {spec.inputs[name].name: value for name, value in inputs.items()}
        fetches = {name: spec.outputs[name].name for name in outputs or spec.outputs}
        return dict(self._session.run(fetches, feeds))

    def info(self) -> dict[str, Any]:
        """What the export says of itself: format version, labels, tasks and limits."""
        if "info" not in self.signatures:
            raise OrthnerError(
                f"{self.folder} is a SavedModel of another program. "
                "Name a run made by `orthner train`."
            )
        return parse_info(self.run("info", {"text": [b""]})["json"][0], str(self.folder))

    def close(self) -> None:
        self._session.close()


class SessionBackend:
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
