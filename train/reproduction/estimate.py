"""How long the remaining runs will take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean

from tqdm import tqdm

from train.reproduction.plan import Cell
from train.reproduction.results import Result

_ROUGH_TOKENS_PER_SECOND = 8_000
_OVERHEAD_SECONDS = 30  # to start, export and score


def estimate(
    cells: Sequence[Cell], finished: Sequence[Result], tokens: Mapping[str, int], epochs: int
) -> str:
    """`tokens` are those of each corpus's training set, and `epochs` is the recipe's limit."""
    seconds = 0.0
    for cell in cells:
        speed, expected_epochs = float(_ROUGH_TOKENS_PER_SECOND), float(epochs)
        if alike := [r for r in finished if r.architecture == cell.architecture] or finished:
            speed = fmean(result.train_tokens_per_second for result in alike)
            expected_epochs = fmean(len(result.dev_f1_by_epoch) for result in alike)
        seconds += _OVERHEAD_SECONDS + expected_epochs * tokens[cell.corpus] / speed
    basis = (
        "going by the speed and the epochs of the finished runs"
        if finished
        else f"at a rough {_ROUGH_TOKENS_PER_SECOND:,} tokens a second for all {epochs} epochs"
    )
    return (
        f"Runs to do: {len(cells)}. They will take about {tqdm.format_interval(seconds)}, {basis}."
    )
