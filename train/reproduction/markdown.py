"""Markdown tables."""

from __future__ import annotations

from collections.abc import Sequence

from tabulate import tabulate


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], *, names: int = 1) -> str:
    """The first `names` columns align left and the rest right. With no rows there is no table."""
    if not rows:
        return ""
    sides = ["left"] * names + ["right"] * (len(headings) - names)
    return str(tabulate(rows, headings, "pipe", disable_numparse=True, colalign=sides))
