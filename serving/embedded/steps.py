"""A request's work is a generator, which can be paused or dropped between its steps.

Before each step it yields that step's cost, in bytes of text that take as long to tag.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Steps = Generator[int, None, Result]

SMALL = 8_000  # a few abstracts
PIECE = 128_000  # enough for the model's full speed


def cost_of_copying(size: int) -> int:
    """To parse or to encode this many bytes."""
    return size // 32


def finish(steps: Steps[Result]) -> Result:
    """Run all the steps on this thread."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: Result = end.value
        return result
