"""What must be equal for runs to share a table, in a form that is the same on every machine."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import pooch

from keras_orthner.stored import find_export
from train.loop.starting_weights import vectors_of


def settings_of(config: Mapping[str, Any], vectors: str, text_rules: int) -> dict[str, Any]:
    """From a run's config.json, and the answer of `vectors_digest`."""
    return {
        # Options that are off are left out, so a new one does not outdate finished runs.
        "recipe": {name: value for name, value in config["recipe"].items() if value},
        "vectors": vectors,
        "text_rules": text_rules,
        "data": fingerprint(config["data"]),
    }


def fingerprint(settings: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def vectors_digest(option: str | None) -> str:
    """Names the vectors of `--vectors` by their content."""
    if option == "none":
        return option
    if option:
        return f"file {pooch.file_hash(option)[:12]}"
    words, values, scale = vectors_of(find_export())
    content = json.dumps(words).encode() + values.tobytes() + scale.tobytes()
    return f"shipped {hashlib.sha256(content).hexdigest()[:12]}"
