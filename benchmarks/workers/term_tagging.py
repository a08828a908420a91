"""A Tagger with term lists: its load, and its tagging beside one with none, in CPU seconds."""

from __future__ import annotations

from collections.abc import Sequence
from time import process_time

from benchmarks.workers.protocol import answer
from keras_orthner import Tagger

_ABSTRACTS_A_TURN = 500  # the two take turns, so that other work on the machine slows both alike


def measure(terms: list[str], warm_up: list[str], timed: Sequence[str] = ()) -> dict[str, float]:
    started = process_time()
    listed = Tagger.load(threads=1, terms=terms)
    figures = {"load": process_time() - started, "plain": 0, "listed": 0}
    listed.tag(warm_up)
    if not timed:
        return figures
    plain = Tagger.load(threads=1)
    plain.tag(warm_up)
    for start in range(0, len(timed), _ABSTRACTS_A_TURN):
        for side, tagger in (("plain", plain), ("listed", listed)):
            started = process_time()
            tagger.tag(timed[start : start + _ABSTRACTS_A_TURN])
            figures[side] += process_time() - started
    assert listed._terms
    return {**figures, "matches": sum(len(each.starts) for each in listed._terms.find(timed))}


if __name__ == "__main__":
    answer(measure)
