"""Bounds the bytes that uploads, unfinished requests and unsent replies hold between them."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from serving.embedded import limits
from serving.embedded.refusal import Code, Refusal


class Memory:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._shares: dict[Share, int] = {}
        self._counted = 0
        self._lock = threading.Lock()

    def held(self) -> int:
        return self._counted

    @contextmanager
    def share(self) -> Iterator[Share]:
        """One request's account, for as long as the request lasts."""
        share = Share(self)
        with self._lock:
            self._shares[share] = 0
        try:
            yield share
        finally:
            with self._lock:
                self._counted -= _counted(self._shares.pop(share))

    def change(self, share: Share, change: int) -> None:
        with self._lock:
            if share not in self._shares:  # its caller has left, and its last step is ending
                return
            size = self._shares[share] + change
            others = self._counted - _counted(self._shares[share])
            is_batch = size <= limits.BATCH_BYTES
            limit = limits.HELD_BESIDE_A_BATCH if is_batch else limits.HELD_BESIDE_MORE
            if change > 0 and _counted(size) and others > limit:
                raise Refusal(
                    Code.UNAVAILABLE,
                    f"Other requests hold over the limit of {limit:,} bytes. Try again later.",
                )
            self._shares[share], self._counted = size, others + _counted(size)


class Share:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def add(self, size: int) -> None:
        """Raises a Refusal if there is no room."""
        self._memory.change(self, size)

    def remove(self, size: int) -> None:
        self._memory.change(self, -size)


def _counted(size: int) -> int:
    return size if size > limits.UNCOUNTED_BYTES else 0
