"""A few threads that run requests, behind a queue of bounded length."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from serving.embedded.refusal import Code, Refusal

MAX_WAITING = 64
_Result = TypeVar("_Result")


class Workers:
    """Shared by gRPC and REST, and used from the event loop alone."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, "predict")
        # Requests wait here and not in the pool, which would keep those whose callers have left.
        self._idle = asyncio.Semaphore(threads)
        self._waiting = 0

    async def run(self, work: Callable[[], _Result]) -> _Result:
        if self._waiting >= MAX_WAITING:
            raise Refusal(Code.UNAVAILABLE, f"The queue of {MAX_WAITING} requests is full.")
        self._waiting += 1
        try:
            await self._idle.acquire()
        finally:
            self._waiting -= 1
        running = asyncio.get_running_loop().run_in_executor(self._pool, work)
        running.add_done_callback(lambda _: self._idle.release())
        return await asyncio.shield(running)  # a thread stays busy after its caller has left
