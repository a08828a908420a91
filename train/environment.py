"""Readies TensorFlow for training."""

from __future__ import annotations

import argparse
import ctypes
import os
import platform
from pathlib import Path

from keras_orthner.backends.numpy_engine import NumpyBackend
from keras_orthner.commands.shell import positive
from keras_orthner.runtime import import_tensorflow, usable_cores
from keras_orthner.stored.model import TrainedModel
from keras_orthner.tagger import Tagger

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # from malloc.h


def add_threads_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=positive, metavar="N", help="the cores to use (default: all)"
    )


def start_tensorflow(threads: int | None) -> None:
    _keep_freed_memory()
    os.environ["KERAS_BACKEND"] = "tensorflow"  # whatever the user's other projects run on
    tf = import_tensorflow()
    if threads:
        tf.config.threading.set_intra_op_parallelism_threads(threads)
        tf.config.threading.set_inter_op_parallelism_threads(threads)


def _keep_freed_memory() -> None:
    """Or glibc gives each step's arrays back, and the next step faults them in again."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in ((_M_ARENA_MAX, 1), (_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, 2**30)):
            ctypes.CDLL(None).mallopt(setting, value)


def tagging_threads() -> int:
    """As many as `start_tensorflow` was given."""
    threading = import_tensorflow().config.threading
    return int(threading.get_intra_op_parallelism_threads()) or usable_cores()


def tagger_of(model: TrainedModel) -> Tagger:
    return Tagger(NumpyBackend(model, tagging_threads()))


def load_tagger(model: Path) -> Tagger:
    return Tagger.load(model, threads=tagging_threads())
