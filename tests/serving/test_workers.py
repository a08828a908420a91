"""Whose turn it is. The steps here stand for the model's, and wait on events, not on a clock."""

import asyncio
import threading

import pytest

from serving.embedded.limits import MAX_WAITING
from serving.embedded.refusal import Refusal
from serving.embedded.steps import PIECE, SMALL
from serving.embedded.workers import Workers
from tests.serving.harness import PATIENCE


def steps(cost, count, work):
    for _ in range(count):
        yield cost
        work()
    return "done"


def test_large_requests_take_turns():
    order = []

    async def main():
        workers = Workers(1)
        requests = [steps(PIECE, 3, lambda name=name: order.append(name)) for name in "ab"]
        await asyncio.gather(*map(workers.run, requests))

    asyncio.run(main())
    assert "".join(order) == "ababab"


@pytest.mark.parametrize(("held", "passing"), [(PIECE, SMALL), (PIECE + 1, PIECE)])
def test_smaller_work_passes_larger_and_a_cancelled_request_takes_no_more_steps(held, passing):
    started, release, taken = threading.Event(), threading.Event(), []

    def hold():
        taken.append(1)
        started.set()
        release.wait(PATIENCE)

    async def main():
        workers = Workers(1)
        large = asyncio.create_task(workers.run(steps(held, 9, hold)))
        await asyncio.to_thread(started.wait, PATIENCE)
        assert await workers.run(steps(passing, 1, list)) == "done"
        large.cancel()
        release.set()
        await workers.run(steps(held, 3, list))

    asyncio.run(main())
    assert taken == [1]


@pytest.mark.parametrize("cost", [PIECE, PIECE + 1])
def test_small_requests_that_wait_go_before_a_large_step(cost):
    order = []

    async def main():
        workers = Workers(1)
        small = [steps(SMALL, 1, lambda: order.append("small")) for _ in range(5)]
        await asyncio.gather(
            *map(workers.run, [*small, steps(cost, 1, lambda: order.append("large"))])
        )

    asyncio.run(main())
    assert order == ["small"] * 5 + ["large"]


def test_the_queue_of_large_requests_is_bounded():
    async def main():
        workers = Workers(1)
        requests = [workers.run(steps(PIECE, 2, list)) for _ in range(MAX_WAITING + 1)]
        return await asyncio.gather(*requests, return_exceptions=True)

    *answers, refusal = asyncio.run(main())
    assert answers == ["done"] * MAX_WAITING
    assert isinstance(refusal, Refusal) and f"{MAX_WAITING} large requests" in str(refusal)
