"""A worker's side of a measurement. The peers' Python imports it, so it needs no package."""

from __future__ import annotations

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any


def answer(measure: Callable[..., Mapping[str, Any]]) -> None:
    """Call `measure` with the keywords in the first file, and write its figures to the second."""
    request, reply = map(Path, sys.argv[1:])
    reply.write_text(json.dumps(measure(**json.loads(request.read_bytes()))), encoding="utf-8")


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def time_tagging(
    tag: Callable[[list[str]], Sequence[Sequence[object]]],
    texts: list[str],
    warm_up: list[str],
    singles: list[str],
) -> dict[str, float]:
    """Time one pass of `tag`, which gives each text's mentions."""
    tag(warm_up[:1])
    first_answer_at = time.time()
    tag(warm_up)
    started = time.perf_counter()
    mentions = tag(texts)
    seconds = time.perf_counter() - started
    assert len(mentions) == len(texts)
    return {
        "first_answer_at": first_answer_at,
        "seconds": seconds,
        "mentions": sum(map(len, mentions)),
        "latency_ms": 1000 * statistics.median(seconds_of(tag, [text]) for text in singles),
    }
