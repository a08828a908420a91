"""Finds an export on disk, and runs its signatures as TensorFlow Serving does: in a session."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from keras_orthner.errors import OrthnerError
from keras_orthner.runtime import import_tensorflow

FORMAT_VERSION = 1
MAX_CHARACTERS = 1_000_000
ANSWERED, TOO_LONG, INVALID = 0, 1, 2  # the values of a signature's `status`
PRETRAINED = Path(__file__).parent / "pretrained"


def versions(base: Path) -> dict[int, Path]:
    """The numbered children of `base`, which TensorFlow Serving takes for versions."""
    children = base.iterdir() if base.is_dir() else ()
    return {int(c.name): c for c in children if c.name.isascii() and c.name.isdigit()}


def find_export(model: str | PathLike[str] | None = None) -> Path:
    """The folder of one version, given a run, a base of versions or that folder itself.

    None means the pretrained model; so does "pretrained", unless a folder has that name.
    """
    if model is None or (model == "pretrained" and not Path(model).exists()):
        model = PRETRAINED
    path = Path(model).expanduser()
    if (path / "saved_model.pb").is_file():
        return path
    found = versions(path / "export") or versions(path)
    if found and (found[max(found)] / "saved_model.pb").is_file():
        return found[max(found)]
    if (path / "checkpoint").exists():
        raise OrthnerError(
            f"{path} is an unfinished run. Repeat its train.fit command with --resume."
        )
    cause = "holds no model" if path.exists() else "does not exist"
    raise OrthnerError(
        f"{path} {cause}. Name a run made by `python -m train.fit`, or an export's folder."
    )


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
            raise OrthnerError(
                f"{folder} is damaged or incomplete ({type(error).__name__} on loading it). "
                "Copy or export the model again."
            ) from error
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
                "Name a run made by `python -m train.fit`."
            )
        return parse_info(self.run("info", {"text": [b""]})["json"][0], str(self.folder))

    def close(self) -> None:
        self._session.close()


def parse_info(answer: bytes, source: str) -> dict[str, Any]:
    """Read the `info` signature's answer, and refuse a format from a later release."""
    info: dict[str, Any] = json.loads(answer)
    if info["format_version"] > FORMAT_VERSION:
        raise OrthnerError(
            f"{source} has format version {info['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade keras-orthner."
        )
    return info
