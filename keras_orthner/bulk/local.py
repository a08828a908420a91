"""The engine for this machine's cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from functools import cache, cached_property
from multiprocessing.connection import Connection
from multiprocessing.queues import SimpleQueue
from pathlib import Path

from keras_orthner.bulk.job import Bundle, Job, Outcome
from keras_orthner.bulk.model_files import digest_of, read_model_files
from keras_orthner.bulk.worker import tag_bundle
from keras_orthner.errors import OrthnerError
from keras_orthner.runtime import usable_cores
from keras_orthner.stored import find_export
from keras_orthner.tagger import Tagger

# Reading and writing hold the GIL, so one process cannot feed many cores. But each process
# loads its own model, so a process for every core would waste memory.
_CORES_A_PROCESS = 2

_own_cores = 1  # set in each worker as it starts


class LocalEngine:
    def __init__(self, model: str | None, cores: int | None, engine: str = "auto") -> None:
        self._model, self._cores, self._engine = model, cores or usable_cores(), engine

    @cached_property
    def _export(self) -> Path:
        """Found once, since a newer version may be published during the run."""
        return find_export(self._model).resolve()

    def model_digest(self) -> str:
        return digest_of(read_model_files(self._export))

    def run(self, job: Job, bundles: Sequence[Bundle]) -> Generator[Outcome, None, None]:
        processes = min(self._cores // _CORES_A_PROCESS, len(bundles))
        if processes > 1:
            yield from self._in_processes(job, bundles, share_out(self._cores, processes))
        else:
            with Tagger.load(self._export, threads=self._cores, engine=self._engine) as tagger:
                for tasks in bundles:
                    yield from tag_bundle(tagger, job, tasks)

    def _in_processes(
        self, job: Job, bundles: Sequence[Bundle], shares: list[int]
    ) -> Generator[Outcome, None, None]:
        context = multiprocessing.get_context("spawn")  # TensorFlow does not survive a fork
        unclaimed = context.SimpleQueue()
        for share in shares:
            unclaimed.put(share)
        lifeline, our_end = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(len(shares), context, _start_worker, (unclaimed, lifeline))
        with lifeline, pool, our_end:
            try:
                futures = [
                    pool.submit(_work, self._export, self._engine, job, tasks) for tasks in bundles
                ]
                for future in as_completed(futures):
                    yield from future.result()
            except BrokenExecutor:
                raise OrthnerError(
                    "A worker was killed, perhaps for lack of memory. "
                    "Repeat the command with fewer --threads; the finished outputs are kept."
                ) from None


def share_out(cores: int, processes: int) -> list[int]:
    return [(cores + index) // processes for index in range(processes)]


def _start_worker(unclaimed: SimpleQueue[int], lifeline: Connection) -> None:
    global _own_cores
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the coordinator answers Ctrl-C
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    _own_cores = unclaimed.get()


def _end_with(lifeline: Connection) -> None:
    """The pipe closes however the coordinator stops, so no worker writes on without the lock."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(0)


@cache
def _tagger(export: Path, engine: str) -> Tagger:
    return Tagger.load(export, threads=_own_cores, engine=engine)


def _work(export: Path, engine: str, job: Job, tasks: Bundle) -> list[Outcome]:
    return list(tag_bundle(_tagger(export, engine), job, tasks))
