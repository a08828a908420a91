"""spaCy's CNN on two processes.

Each returns plain mentions, which spares it the serialising of `nlp.pipe(n_process=2)`.
"""

from __future__ import annotations

import os
import resource
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import repeat
from multiprocessing import get_context
from typing import Any

from benchmarks.workers.protocol import answer, peak_megabytes, time_tagging

_PROCESSES = 2
_BATCH = 16  # abstracts

_Mentions = list[tuple[int, int, str, str]]


def measure(model: str, **abstracts: list[str]) -> dict[str, float]:
    peaks: dict[int, float] = {}

    def tag(texts: list[str]) -> list[_Mentions]:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        found = []
        for mentions, process, peak in pool.map(_tag_batch, repeat(model), batches):
            found += mentions
            peaks[process] = peak
        return found

    # Forked processes all start at once, so both have loaded the model when timing begins.
    with ProcessPoolExecutor(_PROCESSES, get_context("fork"), _load, (model,)) as pool:
        return {**time_tagging(tag, **abstracts), "peak_mb": sum(peaks.values())}


@cache
def _load(model: str) -> Any:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import spacy

    return spacy.load(model)


def _tag_batch(model: str, texts: list[str]) -> tuple[list[_Mentions], int, float]:
    mentions = [
        [(span.start_char, span.end_char, span.label_, span.text) for span in document.ents]
        for document in _load(model).pipe(texts)
    ]
    return mentions, os.getpid(), peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))


if __name__ == "__main__":
    answer(measure)
