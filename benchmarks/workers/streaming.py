"""`Tagger.stream` over a file, keeping no result."""

from __future__ import annotations

from collections import deque

from benchmarks.workers.protocol import answer, seconds_of
from keras_orthner import Tagger
from keras_orthner.formats import read_documents


def measure(model: str, path: str, warm_up: list[str]) -> dict[str, float]:
    with Tagger.load(model) as tagger:
        tagger.tag(warm_up)
        return {"seconds": seconds_of(deque, tagger.stream(read_documents([path])), 0)}


if __name__ == "__main__":
    answer(measure)
