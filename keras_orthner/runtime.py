"""Imports TensorFlow quietly, and only when it is needed."""

from __future__ import annotations

import logging
import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from keras_orthner.errors import OrthnerError

_STDERR = 2
_ONEDNN = "TF_ENABLE_ONEDNN_OPTS"
# Recent TensorFlows log while their libraries load, before they read TF_CPP_MIN_LOG_LEVEL.
_NATIVE_LOG_LINE = re.compile(rb"[IWE]\d{4} \d\d:\d\d:|WARNING: All log messages before absl")
_importing = threading.Lock()


def usable_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def import_tensorflow(*, to_tag: bool = False) -> Any:
    """Return the `tensorflow` module. Set TF_CPP_MIN_LOG_LEVEL=0 to see its start-up messages.

    `to_tag` has an effect only on the process's first import.
    """
    quiet = os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "3"
    # Gives each session its own threads, so a tagger's settings never slow its host program.
    os.environ.setdefault("TF_OVERRIDE_GLOBAL_THREADPOOL", "1")
    with _importing:
        if not sys.modules.get("tensorflow"):
            if not find_spec("tensorflow"):
                raise OrthnerError(
                    "This needs TensorFlow, as do all exports of format 1, and it is not "
                    "installed. Install keras-orthner again, with its dependencies."
                )
            with ExitStack() as settings:
                if quiet and sys.__stderr__ is not None:
                    settings.enter_context(_without_native_logs())
                if to_tag and _ONEDNN not in os.environ:
                    # oneDNN builds and keeps a kernel for each shape, and tagging's keep changing.
                    os.environ[_ONEDNN] = "0"
                    settings.callback(os.environ.pop, _ONEDNN)  # child processes may train
                import tensorflow
    import tensorflow

    if quiet:
        tensorflow.get_logger().setLevel(logging.ERROR)
    return tensorflow


@contextmanager
def _without_native_logs() -> Iterator[None]:
    """Hold back standard error, then pass on all that is not a C++ log line."""
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(_STDERR), "wb") as stderr:
        os.dup2(held.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), _STDERR)
            held.seek(0)
            stderr.writelines(line for line in held if not _NATIVE_LOG_LINE.match(line))
