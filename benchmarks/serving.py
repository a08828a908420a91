"""Tagging over gRPC against local tagging, and the embedded server under lasting load.

python -m benchmarks.serving speed CORPUS [--model MODEL]
python -m benchmarks.serving soak CORPUS [--model MODEL]
"""

from __future__ import annotations

import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from keras_orthner import Tagger
from keras_orthner.commands.shell import Parser, positive, run
from keras_orthner.formats import read_documents
from keras_orthner.stored import find_export
from serving.client import connect

NAME = "orthner"
CLIENTS = 16


@contextmanager
def served(export: Path) -> Iterator[tuple[str, Path, psutil.Process]]:
    """Serve a copy of the export, and give the target, the base of versions and the process."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory() as base:
        shutil.copytree(export, Path(base, "1"))
        flags = [f"--model_base_path={base}", f"--model_name={NAME}", f"--port={port}"]
        with subprocess.Popen([sys.executable, "-m", "serving.server", *flags]) as server:
            try:
                while not listens(port):
                    if server.poll() is not None:
                        raise SystemExit(server.returncode)
                    time.sleep(0.1)
                yield f"127.0.0.1:{port}", Path(base), psutil.Process(server.pid)
            finally:
                server.terminate()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def seconds_to_tag(tagger: Tagger, texts: list[str]) -> float:
    start = time.perf_counter()
    tagger.tag(texts)
    return time.perf_counter() - start


def percentiles(seconds: list[float]) -> tuple[float, float]:
    """The median and the 99th percentile, in milliseconds."""
    cuts = statistics.quantiles(seconds, n=100)
    return cuts[49] * 1000, cuts[98] * 1000


def speed(export: Path, texts: list[str], documents: int, rounds: int) -> None:
    load = [texts[n % len(texts)] for n in range(documents)]
    with served(export) as (target, _, _), Tagger.load(export) as local:
        taggers = {"local": local, "gRPC": connect(target, NAME)}
        passes: dict[str, list[float]] = {name: [] for name in taggers}
        calls: dict[str, list[float]] = {name: [] for name in taggers}
        for tagger in taggers.values():
            tagger.tag(load[:1000])
        for _ in range(rounds):  # in turns, so that a change in the machine's speed meets both
            for name, tagger in taggers.items():
                passes[name].append(seconds_to_tag(tagger, load))
                calls[name] += [seconds_to_tag(tagger, [text]) for text in load[:200]]
        taggers["gRPC"].close()
    rows = {
        name: (documents / statistics.median(passes[name]), *percentiles(calls[name]))
        for name in taggers
    }
    print("| | documents/s | one document, p50 | p99 |\n|---|---|---|---|")
    for name, (rate, p50, p99) in rows.items():
        print(f"| {name} | {rate:,.0f} | {p50:.1f} ms | {p99:.1f} ms |")
    ratios = (f"{far / near:.2f}" for near, far in zip(rows["local"], rows["gRPC"], strict=True))
    print(f"| gRPC / local | {' | '.join(ratios)} |")


def publish(export: Path, base: Path, number: int, *, corrupt: bool) -> None:
    draft = shutil.copytree(export, base / ".draft")
    if corrupt:
        for path in draft.glob("variables/*.data-*"):
            path.write_bytes(b"corrupt")
    draft.rename(base / str(number))


def soak(export: Path, texts: list[str], seconds: int) -> int:
    """The clients are bare stubs, since retries would hide a dropped request."""
    from serving.protocol import grpc, predict_pb2, prediction_service_pb2_grpc, tf

    requests = [
        predict_pb2.PredictRequest(
            model_spec={"name": NAME}, inputs={"text": tf.make_tensor_proto([text])}
        )
        for text in texts
    ]

    def client(number: int) -> list[tuple[str, float]]:
        outcomes: list[tuple[str, float]] = []
        with grpc.insecure_channel(target) as channel:
            stub = prediction_service_pb2_grpc.PredictionServiceStub(channel)
            turns = cycle(requests[number:] + requests[:number])
            while (start := time.monotonic()) < end:
                try:
                    outcome = f"version {stub.Predict(next(turns), 60).model_spec.version.value}"
                except grpc.RpcError as error:
                    outcome = f"failed with {error.code().name}"
                outcomes.append((outcome, time.monotonic() - start))
        return outcomes

    with served(export) as (target, base, server), ThreadPoolExecutor(CLIENTS) as pool:
        end, memory = time.monotonic() + seconds, []
        clients = pool.map(client, range(CLIENTS))
        for step in range(1, 13):
            time.sleep(seconds / 12)
            memory.append(server.memory_info().rss // 2**20)
            if step in (4, 6):
                publish(export, base, step // 2, corrupt=step == 6)
        outcomes = [outcome for one in clients for outcome in one]
    counts = Counter(outcome for outcome, _ in outcomes)
    failed = sum(count for outcome, count in counts.items() if outcome.startswith("failed"))
    p50, p99 = percentiles([latency for _, latency in outcomes])
    print(f"{len(outcomes):,} requests, {failed} failed: {dict(counts)}")
    print(f"latency: p50 {p50:.0f} ms, p99 {p99:.0f} ms")
    print(f"server's memory every {seconds / 12:g} s, in MiB: {memory}")
    return int(failed > 0 or "version 2" not in counts)


def main() -> int | None:
    parser = Parser("python -m benchmarks.serving", __doc__.splitlines()[0])
    parser.add_argument("benchmark", choices=["speed", "soak"])
    parser.add_argument("corpus", nargs="+", help="files of abstracts")
    parser.add_argument("--model", help="default: the pretrained model")
    parser.add_argument("--documents", type=positive, default=10_000, help="speed: in each round")
    parser.add_argument("--rounds", type=positive, default=5, help="speed: the median is shown")
    parser.add_argument("--seconds", type=positive, default=60, help="soak: how long")
    arguments = parser.parse_args()
    export = find_export(arguments.model)
    texts = [document.text for document in read_documents(arguments.corpus)]
    if arguments.benchmark == "soak":
        return soak(export, texts, arguments.seconds)
    speed(export, texts, arguments.documents, arguments.rounds)
    return None


if __name__ == "__main__":
    sys.exit(run(main))
