"""Keeps the input projections of the words met lately, which are most of the encoder's work."""

from __future__ import annotations

from collections.abc import Callable
from itertools import repeat

import numpy as np

_BYTES = 64 * 2**20
_LONGEST_WORD = 64  # a longer one will not come again, and its string could be huge


class WordCache:
    """A bounded table for one request at a time. Its memory is taken only as it fills."""

    def __init__(self, compute: Callable[[np.ndarray], np.ndarray], width: int) -> None:
        rows = min(_BYTES // (4 * width), 2**15)
        self._compute, self._table = compute, np.empty((rows, width), np.float32)
        self._row_of: dict[str, int] = {}
        self._word_at = np.empty(rows, object)
        # Rows that were never used count as the oldest, in their order.
        self._last_use, self._now = np.arange(-rows, 0), 0

    def project(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A table with these distinct words, and their rows, which hold until the next call."""
        if len(words) > len(self._table):
            return self._compute(words), np.arange(len(words))
        self._now += 1
        rows = np.fromiter(map(self._row_of.get, words, repeat(-1)), np.intp, len(words))
        self._last_use[rows[rows >= 0]] = self._now
        if len(missing := np.flatnonzero(rows < 0)):
            rows[missing] = self._add(words[missing])
        return self._table, rows

    def _add(self, words: np.ndarray) -> np.ndarray:
        rows = np.argpartition(self._last_use, len(words) - 1)[: len(words)]
        for word in self._word_at[rows]:
            self._row_of.pop(word, None)
        self._table[rows], self._last_use[rows], self._word_at[rows] = (
            self._compute(words),
            self._now,
            None,
        )
        for word, row in zip(words, rows.tolist(), strict=True):
            if len(word) <= _LONGEST_WORD:
                self._row_of[word], self._word_at[row] = row, word
        return rows
