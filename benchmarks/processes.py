"""Runs a command or a worker, and measures its process."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.workers.protocol import peak_megabytes
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.files import write_text

ROOT = Path(__file__).resolve().parent.parent


class Usage(NamedTuple):
    started_at: float
    seconds: float
    peak_mb: float


def run_module(
    module: str, *arguments: object, python: str = sys.executable, root: Path = ROOT
) -> Usage:
    """Linux starts a child's peak at its parent's, so the caller must not import TensorFlow.

    `root` is the checkout whose code runs. Another than this one needs absolute paths.
    """
    command = [python, "-m", module, *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": str(root), "CUDA_VISIBLE_DEVICES": ""}
    with tempfile.NamedTemporaryFile("w+", errors="replace", suffix=".log", delete=False) as log:
        started_at, started = time.time(), time.perf_counter()
        with subprocess.Popen(
            command, stdout=log, stderr=log, env=environment, cwd=None if root == ROOT else root
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if code := os.waitstatus_to_exitcode(status):
            log.seek(0)
            last_line = log.read().strip().rpartition("\n")[2]
            raise OrthnerError(f"{module} ended with status {code}: {last_line} (see {log.name})")
    Path(log.name).unlink()
    return Usage(started_at, seconds, peak_megabytes(usage))


def ask(
    worker: str, *, python: str = sys.executable, root: Path = ROOT, **request: object
) -> dict[str, Any]:
    """The figures of a module in `benchmarks.workers`, with its peak memory and start-up time."""
    with tempfile.TemporaryDirectory() as folder:
        question, reply = Path(folder, "request.json"), Path(folder, "reply.json")
        write_text(question, [json.dumps(request, default=os.fspath)])
        usage = run_module(
            f"benchmarks.workers.{worker}", question, reply, python=python, root=root
        )
        figures = {"peak_mb": usage.peak_mb, **json.loads(reply.read_bytes())}
    if "first_answer_at" in figures:
        figures["start_up_seconds"] = figures.pop("first_answer_at") - usage.started_at
    return figures
