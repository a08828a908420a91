"""Exports an older model's weights again, for today's rules and engines."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from benchmarks.workers.protocol import answer
from export.contents import read_trained
from export.writing import write_export
from keras_orthner.inference.text.tables import text_rules


def measure(model: str, base: str) -> dict[str, float]:
    write_export(replace(read_trained(Path(model)), text_rules=text_rules()), Path(base))
    return {}


if __name__ == "__main__":
    answer(measure)
