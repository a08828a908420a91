"""The order of the speed benchmark's measurements, and one figure from several.

Our taggers finish in seconds, and so catch a shared machine's good or bad moment. They are
measured several times, between the systems that take minutes.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from statistics import median

from benchmarks.systems import Figures

_QUICK = ("ours", "command", "pretrained", "release", "release-numpy", "release-tensorflow")
_SLOW = (("stock", "spacy"), ("bert", "bert-int8"), ("training", "stock-training", "long-run"))
_OVER_ROUNDS: dict[str, Callable[[Iterable[float]], float]] = {
    **dict.fromkeys(("peak_mb", "sentence_peak_mb"), max),
    **dict.fromkeys(("sentence_seconds", "latency_ms"), median),
}


def schedule(names: Collection[str], rounds: int) -> list[str]:
    order: list[str] = []
    for turn in range(max(rounds, len(_SLOW))):
        order += _QUICK if turn < rounds else ()
        order += _SLOW[turn] if turn < len(_SLOW) else ()
    return [name for name in order if name in names]


def median_round(rounds: Sequence[Figures]) -> Figures:
    """The round of median speed, or the slower of two, with the highest peaks and median waits."""
    ordered = sorted(rounds, key=lambda figures: figures["tokens_per_second"])
    speeds = [figures["tokens_per_second"] for figures in ordered]
    return {
        **ordered[(len(ordered) - 1) // 2],
        **{
            key: how(f[key] for f in rounds)
            for key, how in _OVER_ROUNDS.items()
            if key in rounds[0]
        },
        **({"slowest": speeds[0], "fastest": speeds[-1]} if rounds[1:] else {}),
    }
