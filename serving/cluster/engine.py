"""The engine that makes each bundle of files a Spark task."""

from __future__ import annotations

import socket
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property, partial
from typing import Any

from keras_orthner.bulk.job import Bundle, Job, Outcome
from keras_orthner.bulk.model_files import digest_of, read_model_files
from keras_orthner.bulk.record import RECORD
from keras_orthner.bulk.worker import tag_bundle
from keras_orthner.errors import OrthnerError
from keras_orthner.stored import find_export
from serving.cluster.session import missing_requirement, spark_context
from serving.cluster.shipping import ShippedModel, ship

Report = Outcome | OrthnerError

_SECONDS_BETWEEN_LOOKS = 0.2


class SparkEngine:
    def __init__(
        self, model: str | None, master: str | None, cores: int | None, engine: str = "auto"
    ) -> None:
        if problem := missing_requirement():
            raise OrthnerError(problem)
        self._model, self._master, self._cores, self._engine = model, master, cores, engine

    @cached_property
    def _files(self) -> dict[str, bytes]:
        return read_model_files(find_export(self._model))

    def model_digest(self) -> str:
        return digest_of(self._files)

    def run(self, job: Job, bundles: Sequence[Bundle]) -> Generator[Outcome, None, None]:
        with spark_context(self._master, self._cores) as context, ThreadPoolExecutor(1) as waiter:
            # An accumulator reaches the driver as each task ends, and once however often it ran.
            reports = context.accumulator([], _Appending())
            work = partial(_work, ship(context, self._files, self._engine), job, reports)
            running = waiter.submit(context.parallelize(bundles, len(bundles)).foreach, work)
            seen, ended = 0, False
            try:
                while not ended:
                    ended = bool(wait([running], _SECONDS_BETWEEN_LOOKS).done)
                    for report in reports.value[seen:]:
                        if isinstance(report, OrthnerError):
                            raise report
                        seen += 1
                        yield report
            finally:
                while not running.done():  # a job that is still being submitted escapes one call
                    context.cancelAllJobs()
                    wait([running], _SECONDS_BETWEEN_LOOKS)
            running.result()
            if seen != sum(map(len, bundles)):
                raise OrthnerError("Spark did not report on every file. Repeat the command.")


class _Appending:
    """Spark's AccumulatorParam, for a list."""

    def zero(self, _: object) -> list[Report]:
        return []

    def addInPlace(self, reports: list[Report], more: Iterable[Report]) -> list[Report]:
        reports.extend(more)
        return reports


def _work(model: ShippedModel, job: Job, reports: Any, tasks: Bundle) -> None:
    """A user's mistake is reported, not raised: Spark would try again, then bury it in a trace."""
    try:
        if not (job.folder / RECORD).exists():
            raise OrthnerError(
                f"The worker on {socket.gethostname()} cannot see {job.folder}. "
                "Mount the inputs and the output at the same paths on every machine."
            )
        reports.add(list(tag_bundle(model.tagger(), job, tasks)))
    except OrthnerError as error:
        reports.add([error])
