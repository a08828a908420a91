"""`read_vectors` on one file."""

from __future__ import annotations

import resource
import time
from pathlib import Path

from benchmarks.workers.protocol import answer, peak_megabytes
from train.embeddings.files import read_vectors


def measure(path: str, wanted: list[str]) -> dict[str, float]:
    imports_mb = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
    started = time.perf_counter()
    kept = len(read_vectors(Path(path), set(wanted)).words)
    return {"seconds": time.perf_counter() - started, "kept": kept, "imports_mb": imports_mb}


if __name__ == "__main__":
    answer(measure)
