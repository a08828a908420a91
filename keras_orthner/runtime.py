"""Imports TensorFlow quietly, and only when it is needed."""

from __future__ import annotations

import logging
import os
from typing import Any


def usable_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def import_tensorflow() -> Any:
    """Return the `tensorflow` module. Set TF_CPP_MIN_LOG_LEVEL=0 to see its start-up messages."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Gives each session its own threads, so a tagger's settings never slow its host program.
    os.environ.setdefault("TF_OVERRIDE_GLOBAL_THREADPOOL", "1")
    import tensorflow as tf

    if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":
        tf.get_logger().setLevel(logging.ERROR)
    return tf
