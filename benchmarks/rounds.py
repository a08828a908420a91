"""The order of the speed benchmark's measurements, and one figure from several.

Our taggers finish in seconds, and so catch a shared machine's good or bad moment. They are
measured several times, between the systems that take minutes.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from benchmarks.systems import Figures

_QUICK = ("ours", "command", "pretrained")
_SLOW = (("stock", "spacy"), ("bert",), ("training", "stock-training"))


def schedule(names: Collection[str], rounds: int) -> list[str]:
    order: list[str] = []
    for turn in range(max(rounds, len(_SLOW))):
        order += _QUICK if turn < rounds else ()
        order += _SLOW[turn] if turn < len(_SLOW) else ()
    return [name for name in order if name in names]


def median_round(rounds: Sequence[Figures]) -> Figures:
    """The round of median speed, or the slower of two, with the highest peak of any."""
    ordered = sorted(rounds, key=lambda figures: figures["tokens_per_second"])
    speeds = [figures["tokens_per_second"] for figures in ordered]
    return {
        **ordered[(len(ordered) - 1) // 2],
        "peak_mb": max(figures["peak_mb"] for figures in rounds),
        **({"slowest": speeds[0], "fastest": speeds[-1]} if rounds[1:] else {}),
    }
