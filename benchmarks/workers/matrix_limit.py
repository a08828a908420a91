"""The speed that tagging would have if it were nothing but the products that every token needs."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from benchmarks.workers.protocol import answer, seconds_of
from keras_orthner.inference.tags import tag_count
from keras_orthner.settings import ModelConfig
from keras_orthner.stored import read_description

_MATRIX_SIDES = (1024, 2048)
_TRIES = 8


def measure(model: str) -> dict[str, float]:
    config = ModelConfig.from_json(read_description(Path(model))["config"])
    return {
        "flops_per_token": token_flops(config),
        "flops_per_second": max(map(_product_speed, _MATRIX_SIDES)),
    }


def token_flops(config: ModelConfig) -> int:
    """The recurrent and the output products. A multiply-add counts as two."""
    units = config.sizes.units
    tags = sum(tag_count(len(task.labels)) for task in config.tasks)
    return 2 * 2 * units * (4 * units * config.recurrent + tags)


def _product_speed(side: int) -> float:
    matrix = np.random.default_rng(0).random((side, side), np.float32)
    return 2 * side**3 / min(seconds_of(np.matmul, matrix, matrix) for _ in range(_TRIES))


if __name__ == "__main__":
    answer(measure)
