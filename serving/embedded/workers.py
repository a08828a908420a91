"""Threads that run requests' steps, in three lanes so that large work never blocks small."""

from __future__ import annotations

import asyncio
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from serving.embedded import limits
from serving.embedded.refusal import Code, Refusal
from serving.embedded.steps import PIECE, SMALL, Result, Steps


class _Turn(NamedTuple):
    next_cost: int | None  # None when the request is done
    result: Any = None


class _Lane:
    def __init__(self, name: str, threads: int, after: _Lane | None = None) -> None:
        self._pool, self._after = ThreadPoolExecutor(threads, name), after
        # Turns wait here and not in the pool, which would keep those whose callers have left.
        self._idle = asyncio.Semaphore(threads)
        self.waiting = 0

    async def run(self, steps: Steps[Any], allowance: int) -> _Turn:
        self.waiting += 1
        try:
            await self._idle.acquire()
        finally:
            self.waiting -= 1
        if self._after:
            # A step can keep other threads from Python, so those that wait never meet two.
            try:
                async with self._after._idle:
                    pass
            except asyncio.CancelledError:
                self._idle.release()
                raise
        loop = asyncio.get_running_loop()
        running = loop.run_in_executor(self._pool, _take_turn, steps, allowance)
        running.add_done_callback(self._release)
        return await asyncio.shield(running)  # a thread stays busy after its caller has left

    def _release(self, running: asyncio.Future[_Turn]) -> None:
        self._idle.release()
        running.exception()  # or asyncio logs a refusal that came after its caller had left


class Workers:
    """Shared by gRPC and REST, and used from the event loop alone."""

    def __init__(self, threads: int) -> None:
        self._small = _Lane("small", threads)
        self._pieces = _Lane("pieces", threads, after=self._small)
        # What cannot be cut takes the most memory, so there is only one at a time.
        self._whole = _Lane("whole", 1, after=self._small)
        self._beside_small = asyncio.Lock()
        self._large_requests = 0

    def waiting(self) -> int:
        return self._small.waiting

    def large_requests(self) -> int:
        return self._large_requests

    async def run(self, steps: Steps[Result]) -> Result:
        """A small request runs in one turn. A large one queues again for each step."""
        try:
            cost = next(steps)
            turn = _Turn(cost)
            if cost <= SMALL:
                _check_queue(self._small.waiting, "requests")
                turn = await self._small.run(steps, SMALL - cost)
            if turn.next_cost is not None:
                _check_queue(self._large_requests, "large requests")
                self._large_requests += 1
                try:
                    while turn.next_cost is not None:
                        turn = await self._large_turn(steps, turn.next_cost)
                finally:
                    self._large_requests -= 1
        except (Refusal, asyncio.CancelledError) as error:
            # Frames hold the request, and a traceback holds them until a garbage collection.
            del steps
            traceback.clear_frames(error.__traceback__)
            error.__cause__ = error.__context__ = None
            raise
        result: Result = turn.result
        return result

    async def _large_turn(self, steps: Steps[Any], cost: int) -> _Turn:
        if cost > PIECE:
            return await self._whole.run(steps, 0)
        if not self._small.waiting:
            return await self._pieces.run(steps, PIECE - cost)
        async with self._beside_small:  # leaves most of the cores to the small requests
            return await self._pieces.run(steps, PIECE - cost)


def _check_queue(length: int, kind: str) -> None:
    if length >= limits.MAX_WAITING:
        raise Refusal(Code.UNAVAILABLE, f"The queue of {limits.MAX_WAITING} {kind} is full.")


def _take_turn(steps: Steps[Any], allowance: int) -> _Turn:
    """Run the step that is due, and as many more as the allowance covers."""
    try:
        while (cost := next(steps)) <= allowance:
            allowance -= cost
    except StopIteration as end:
        return _Turn(None, end.value)
    return _Turn(cost)
