"""Keeps the input projections of the words met lately, which are most of the encoder's work."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import repeat

import numpy as np

from keras_orthner.inference.encoder import Project

_BYTES = 32 * 2**20  # for each request in flight, and once more
_LONGEST_WORD = 64  # a longer one will not come again, and its string could be huge
_FREED_SHARE = 16  # rows are freed one in this many at once, since finding the oldest takes time
_FREE = np.iinfo(np.int64).max


class WordCache:
    """A bounded table that all requests share. Its memory is taken only as it fills.

    A word is listed only while its row is whole, so Ctrl-C or a fork at any point does no harm.
    """

    def __init__(
        self, compute: Callable[[np.ndarray], np.ndarray], width: int, in_flight: int
    ) -> None:
        rows = (in_flight + 1) * min(_BYTES // (4 * width), 2**14)
        self._compute, self._table = compute, np.empty((rows, width), np.float32)
        self._row_of: dict[str, int] = {}
        self._word_at = np.empty(rows, object)
        self._free, self._last_use, self._now = np.arange(rows), np.full(rows, _FREE), 0
        # By process: after a fork, no thread is left to release the lock or to end its request.
        self._users: dict[int, tuple[threading.Lock, dict[object, int]]] = {}

    @contextmanager
    def request(self) -> Iterator[Project]:
        """The rows that its function gives hold until the next call, or the request's end."""
        lock, reading_since = self._users.setdefault(os.getpid(), (threading.Lock(), {}))

        def project(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            with lock:
                reading_since[project] = self._now = self._now + 1
                rows = np.fromiter(map(self._row_of.get, words, repeat(-1)), np.intp, len(words))
                self._last_use[rows[rows >= 0]] = self._now
                missing = np.flatnonzero(rows < 0)
                taken = self._take_rows(len(missing), min(reading_since.values()))
            if taken is None:
                return self._compute(words), np.arange(len(words))
            if len(missing):
                rows[missing] = taken
                self._fill(taken, words[missing])
            return self._table, rows

        try:
            yield project
        finally:
            with lock:
                reading_since.pop(project, None)

    def _take_rows(self, count: int, unused_since: int) -> np.ndarray | None:
        if count > len(self._free):
            unused = np.flatnonzero(self._last_use < unused_since)
            if count > len(self._free) + len(unused):
                return None
            oldest = unused[self._last_use[unused].argsort()]
            oldest = oldest[: max(count - len(self._free), len(self._table) // _FREED_SHARE)]
            for word in self._word_at[oldest]:
                self._row_of.pop(word, None)
            self._word_at[oldest], self._last_use[oldest] = None, _FREE
            self._free = np.concatenate([self._free, oldest])
        taken, self._free = self._free[:count], self._free[count:]
        self._last_use[taken] = self._now
        return taken

    def _fill(self, rows: np.ndarray, words: np.ndarray) -> None:
        self._table[rows] = self._compute(words)
        for word, row in zip(words, rows.tolist(), strict=True):
            if len(word) <= _LONGEST_WORD:
                self._word_at[row], self._row_of[word] = word, row
