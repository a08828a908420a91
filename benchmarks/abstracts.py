"""The text that is timed."""

from __future__ import annotations

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from keras_orthner.errors import OrthnerError
from keras_orthner.formats import read_documents

_WARM_UP = 100
_SINGLES = 11


class Abstracts(NamedTuple):
    """No abstract is in two lists. `timed` is shuffled, so its start is a random sample."""

    timed: list[str]
    warm_up: list[str]
    singles: list[str]  # of median length, for latency


def add_text_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="TEXT", help="files with one abstract a line"
    )


def draw_abstracts(paths: Sequence[Path], count: int) -> Abstracts:
    texts = list(dict.fromkeys(line.text for line in read_documents(paths, format="lines")))
    if len(texts) < (needed := count + _WARM_UP + _SINGLES):
        raise OrthnerError(
            f"The text has {len(texts):,} distinct lines, and {needed:,} are needed. "
            "Give more abstracts, one a line, or lower --abstracts."
        )
    texts.sort(key=len)
    singles = [texts.pop(len(texts) // 2) for _ in range(_SINGLES)]
    random.Random(0).shuffle(texts)
    return Abstracts(texts[:count], texts[-_WARM_UP:], singles)
