"""What the server reports to Prometheus. No label holds anything that a client chose."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from serving.embedded.memory import Memory
from serving.embedded.model import Model
from serving.embedded.refusal import Code, Refusal
from serving.embedded.workers import Workers


class Metrics:
    def __init__(self, model: Model, workers: Workers, memory: Memory) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "orthner_requests", "Requests that have ended.", ["api", "status"], registry=registry
        )
        self._seconds = Histogram(
            "orthner_request_seconds", "The time to answer a request.", ["api"], registry=registry
        )
        for name, meaning, read in (
            ("model_version", "The version that is served.", lambda: model.number),
            ("waiting_requests", "Small requests that wait for a thread.", workers.waiting),
            ("large_requests", "Large requests that run or wait.", workers.large_requests),
            ("held_bytes", "What uploads, requests and replies hold.", memory.held),
        ):
            Gauge(f"orthner_{name}", meaning, registry=registry).set_function(read)

    @contextmanager
    def request(self, api: str) -> Iterator[None]:
        start, code = time.perf_counter(), Code.CANCELLED
        try:
            yield
            code = Code.OK
            self._seconds.labels(api).observe(time.perf_counter() - start)
        except Exception as error:
            code = error.code if isinstance(error, Refusal) else Code.INTERNAL
            raise
        finally:
            self._requests.labels(api, code.name).inc()
