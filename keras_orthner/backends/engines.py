"""Chooses what runs an export in this process."""

from __future__ import annotations

from pathlib import Path

from keras_orthner.backends.protocol import Backend
from keras_orthner.backends.session import SessionBackend
from keras_orthner.errors import OrthnerError
from keras_orthner.inference.text import RULES_VERSION
from keras_orthner.stored import DESCRIPTION, FORMAT_VERSION, read_description

ENGINES = ("auto", "numpy", "tensorflow")


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise OrthnerError(f"There is no engine {engine!r}. Choose from {', '.join(ENGINES)}.")


def open_backend(folder: Path, threads: int, engine: str) -> Backend:
    """An export whose format or rules the NumPy engine does not have runs by its own graph."""
    check_engine(engine)
    if engine != "tensorflow" and (folder / DESCRIPTION).exists():
        stored = read_description(folder)
        if stored["format_version"] == FORMAT_VERSION and (
            stored["text_rules_version"] <= RULES_VERSION
        ):
            from keras_orthner.backends.numpy_engine import NumpyBackend
            from keras_orthner.stored.model import map_model

            return NumpyBackend(map_model(folder, stored), threads)
    if engine == "numpy":
        raise OrthnerError(
            f"{folder} was exported by another release, and only TensorFlow can run it. "
            "Use the engine auto or tensorflow."
        )
    return SessionBackend(folder, threads)
