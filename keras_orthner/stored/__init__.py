"""Finds an export on disk, and reads what it says of itself, without TensorFlow."""

from __future__ import annotations

import json
from os import PathLike
from pathlib import Path
from typing import Any

from keras_orthner.errors import OrthnerError

FORMAT_VERSION = 2  # of an export
MAX_CHARACTERS = 1_000_000
ANSWERED, TOO_LONG, INVALID = 0, 1, 2  # the values of a signature's `status`
PRETRAINED = Path(__file__).parents[1] / "pretrained"
DESCRIPTION = Path("assets.extra", "model.json")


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
            f"{path} is an unfinished run. Repeat its training command with --resume."
        )
    cause = "holds no model" if path.exists() else "does not exist"
    raise OrthnerError(
        f"{path} {cause}. Name a run made by `orthner train`, or an export's folder."
    )


def read_description(folder: Path) -> dict[str, Any]:
    """An export's sizes and vocabularies, beside all that its `info` signature says."""
    try:
        return parse_info((folder / DESCRIPTION).read_bytes(), str(folder))
    except (FileNotFoundError, json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise damaged(folder, f"{type(error).__name__} on reading {DESCRIPTION}") from error


def damaged(folder: Path, sign: str) -> OrthnerError:
    return OrthnerError(
        f"{folder} is damaged or incomplete ({sign}). Copy or export the model again."
    )


def parse_info(answer: bytes, source: str) -> dict[str, Any]:
    """Read the `info` signature's answer, and refuse a format from a later release."""
    info: dict[str, Any] = json.loads(answer)
    if info["format_version"] > FORMAT_VERSION:
        raise OrthnerError(
            f"{source} has format version {info['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade keras-orthner."
        )
    return info
