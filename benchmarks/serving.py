"""Tagging over gRPC against local tagging, and the embedded server under lasting or heavy load.

python -m benchmarks.serving speed CORPUS [--model MODEL]
python -m benchmarks.serving soak CORPUS [--model MODEL]
python -m benchmarks.serving overload CORPUS [--model MODEL]
"""

from __future__ import annotations

import json
import multiprocessing
import shutil
import socket
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks import serving_traffic as traffic
from benchmarks.serving_traffic import Sender
from keras_orthner import Tagger
from keras_orthner.commands.shell import Parser, positive, run
from keras_orthner.formats import read_documents
from keras_orthner.stored import find_export
from serving.client import connect

NAME = "orthner"
CLIENTS = 16
MAX_SLOWDOWN, MAX_MEGABYTES, MAX_STOPPING_SECONDS = 5, 2_000, 30


class Served(NamedTuple):
    port: int
    rest_port: int
    base: Path
    process: psutil.Popen

    @property
    def target(self) -> str:
        return f"127.0.0.1:{self.port}"


@contextmanager
def served(export: Path) -> Iterator[Served]:
    """Serve a copy of the export."""
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        port, rest_port = one.getsockname()[1], two.getsockname()[1]
    with TemporaryDirectory() as base:
        shutil.copytree(export, Path(base, "1"))
        flags = [f"--model_base_path={base}", f"--model_name={NAME}"]
        flags += [f"--port={port}", f"--rest_api_port={rest_port}"]
        with psutil.Popen([sys.executable, "-m", "serving.server", *flags]) as server:
            try:
                while not listens(rest_port):
                    if server.poll() is not None:
                        raise SystemExit(server.returncode)
                    time.sleep(0.1)
                yield Served(port, rest_port, Path(base), server)
            finally:
                if server.poll() is None:
                    server.kill()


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
    with served(export) as server, Tagger.load(export) as local:
        taggers = {"local": local, "gRPC": connect(server.target, NAME)}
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


def message(texts: list[str], rows: int | None = None) -> bytes:
    """A PredictRequest, whose last text stands for the rest if there are more `rows`."""
    from serving.protocol import predict_pb2, tf

    request = predict_pb2.PredictRequest(model_spec={"name": NAME})
    tensor = request.inputs["text"]
    tensor.dtype = tf.string.as_datatype_enum
    tensor.tensor_shape.dim.add(size=rows or len(texts))
    tensor.string_val.extend(text.encode() for text in texts)
    return bytes(request.SerializeToString())


def ordinary_client(
    target: str, messages: list[bytes], seconds: float, number: int
) -> list[tuple[str, float]]:
    """Each request's outcome and time. A bare channel, since retries would hide a dropped one."""
    from serving.protocol import grpc, predict_pb2

    outcomes: list[tuple[str, float]] = []
    end, turns = time.monotonic() + seconds, cycle(messages[number:] + messages[:number])
    with grpc.insecure_channel(target) as channel:
        predict = channel.unary_unary(traffic.PREDICT, None, predict_pb2.PredictResponse.FromString)
        while (start := time.monotonic()) < end:
            try:
                outcome = f"version {predict(next(turns), 60).model_spec.version.value}"
            except grpc.RpcError as error:
                outcome = f"failed with {error.code().name}"
            outcomes.append((outcome, time.monotonic() - start))
    return outcomes


def failures(outcomes: list[tuple[str, float]]) -> int:
    return sum(outcome.startswith("failed") for outcome, _ in outcomes)


def soak(export: Path, texts: list[str], seconds: int) -> int:
    messages = [message([text]) for text in texts]
    with served(export) as server, ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(
            partial(ordinary_client, server.target, messages, seconds), range(CLIENTS)
        )
        memory = []
        for step in range(1, 13):
            time.sleep(seconds / 12)
            memory.append(server.process.memory_info().rss // 2**20)
            if step in (4, 6):
                publish(export, server.base, step // 2, corrupt=step == 6)
        outcomes = [outcome for one in clients for outcome in one]
    counts, failed = Counter(outcome for outcome, _ in outcomes), failures(outcomes)
    p50, p99 = percentiles([latency for _, latency in outcomes])
    print(f"{len(outcomes):,} requests, {failed} failed: {dict(counts)}")
    print(f"latency: p50 {p50:.0f} ms, p99 {p99:.0f} ms")
    print(f"server's memory every {seconds / 12:g} s, in MiB: {memory}")
    return int(failed > 0 or "version 2" not in counts)


def heavy_traffic(server: Served, texts: list[str]) -> dict[str, list[Sender]]:
    path = f"/v1/models/{NAME}:predict"

    def both_ways(rows: list[str], times: int, patience: float = 60) -> list[Sender]:
        body = json.dumps({"instances": rows}).encode()
        return [
            Sender(partial(traffic.post, server.rest_port, path, body), times, patience),
            Sender(partial(traffic.call, server.port, message(rows)), times, patience),
        ]

    long = " ".join(islice(cycle(texts), 10**6 * len(texts) // len("".join(texts)) + len(texts)))
    long = long[: 10**6]
    many = [long[start : start + 13_500] for start in range(0, 675_000, 13_500)] * 40
    repeated = Sender(partial(traffic.call, server.port, message([long], rows=5_000)), 20)
    stalled_post = Sender(partial(traffic.stalled_post, server.rest_port, path, 30 * 10**6))
    stalled_call = Sender(partial(traffic.stalled_call, server.port, traffic.PREDICT, 30 * 10**6))
    return {
        "1 MB that would expand to gigabytes": [
            *both_ways([long, *["gout"] * 2_000], 20),
            repeated,
        ],
        "27 MB, abandoned after 3 s": both_ways(many, 4, patience=3),
        "80 REST uploads that stall at 30 MB": [stalled_post] * 80,
        "80 gRPC uploads that stall at 30 MB": [stalled_call] * 80,
        "replies of 2,000 wide rows": both_ways([long[:20_000], *["gout"] * 2_000], 9),
        "texts of 1,000,000 characters": both_ways([long], 9),
        "27 MB, awaited": both_ways(many, 1),
    }


def overload(export: Path, texts: list[str], seconds: int) -> int:
    """Ordinary clients alone and beside each kind of heavy traffic, and then SIGTERM."""
    messages = [message([text]) for text in texts]
    # The heavy traffic has its own process, so that it does not delay the clients' clocks.
    apart = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with apart, served(export) as server, ThreadPoolExecutor(CLIENTS) as pool:
        cases = heavy_traffic(server, texts)
        apart.submit(traffic.send_all, [], 0).result()
        ordinary_client(server.target, messages, 1, 0)
        print("| Beside | requests | failed | p99 | to alone | peak memory | Heavy requests got |")
        print("|---|--:|--:|--:|--:|--:|---|")
        alone, missed = 0.0, False
        for name, senders in {"nothing": [], **cases}.items():
            heavy = apart.submit(traffic.send_all, senders, seconds)
            client = partial(ordinary_client, server.target, messages, seconds)
            clients, peak = [pool.submit(client, number) for number in range(CLIENTS)], 0.0
            while not (heavy.done() and all(future.done() for future in clients)):
                peak = max(peak, server.process.memory_info().rss / 1e6)
                time.sleep(0.02)
            outcomes = [outcome for future in clients for outcome in future.result()]
            failed, p99 = failures(outcomes), percentiles([took for _, took in outcomes])[1]
            alone = alone or p99
            missed |= failed > 0 or p99 > MAX_SLOWDOWN * alone or peak > MAX_MEGABYTES
            got = ", ".join(f"{what} ({n})" for what, n in sorted(heavy.result().items()))
            print(
                f"| {name} | {len(outcomes):,} | {failed} | {p99:,.0f} ms | {p99 / alone:.1f}x "
                f"| {peak:,.0f} MB | {got} |",
                flush=True,
            )
        for sender in cases["27 MB, awaited"] * 2:
            pool.submit(sender.request, 60)
        time.sleep(2)
        start = time.monotonic()
        server.process.terminate()
        with suppress(psutil.TimeoutExpired):
            server.process.wait(MAX_STOPPING_SECONDS + 5)
        stopping, status = time.monotonic() - start, server.process.returncode
    print(f"\nSIGTERM beside four requests of 27 MB: status {status} after {stopping:.1f} s")
    return int(missed or status != 0 or stopping > MAX_STOPPING_SECONDS)


def main() -> int | None:
    parser = Parser("python -m benchmarks.serving", __doc__.splitlines()[0])
    parser.add_argument("benchmark", choices=["speed", "soak", "overload"])
    parser.add_argument("corpus", nargs="+", help="files of abstracts")
    parser.add_argument("--model", help="default: the pretrained model")
    parser.add_argument("--documents", type=positive, default=10_000, help="speed: in each round")
    parser.add_argument("--rounds", type=positive, default=5, help="speed: the median is shown")
    parser.add_argument("--seconds", type=positive, help="soak: in all (60); overload: a case (12)")
    arguments = parser.parse_args()
    export = find_export(arguments.model)
    texts = [document.text for document in read_documents(arguments.corpus)]
    if arguments.benchmark == "soak":
        return soak(export, texts, arguments.seconds or 60)
    if arguments.benchmark == "overload":
        return overload(export, texts, arguments.seconds or 12)
    speed(export, texts, arguments.documents, arguments.rounds)
    return None


if __name__ == "__main__":
    sys.exit(run(main))
