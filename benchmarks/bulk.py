"""A bulk run and a Spark run beside plain tagging, and from them an estimate for all of PubMed.

    python -m benchmarks.bulk TEXT... [--model MODEL] [--abstracts 100000]

It needs the extras `spark` and `test`, and Java.
"""

from __future__ import annotations

import filecmp
import math
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.abstracts import add_text_argument
from benchmarks.baseline import write_baseline
from keras_orthner import Tagger
from keras_orthner.commands.shell import Parser, positive, run, say
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import read_documents, write_documents
from keras_orthner.runtime import usable_cores
from serving.cluster.session import missing_requirement

_PUBMED_FILES, _CITATIONS_A_FILE = 1_200, 30_000
_FILES_A_CORE = 2
_WARM_UP = 500
_PLAIN_SHARE = 0.15  # of the abstracts, for plain tagging
_SECONDS_BETWEEN_SAMPLES = 0.25


class Run(NamedTuple):
    """`memory` is the resident gigabytes of all of the run's processes, through time."""

    speed: float
    memory: list[float]

    def peak_in_quarter(self, quarter: int) -> float:
        size = len(self.memory)
        return max(self.memory[size * (quarter - 1) // 4 : size * quarter // 4], default=0)


def plain_speed(model: str | None, texts: Sequence[str], count: int) -> float:
    """Abstracts a second, from strings in memory, with the model loaded and warm."""
    with Tagger.load(model) as tagger:
        tagger.tag(texts[-_WARM_UP:])
        started = time.perf_counter()
        tagged = sum(1 for _ in tagger.stream(islice(cycle(texts), count)))
        return tagged / (time.perf_counter() - started)


def timed_run(count: int, *command: object) -> Run:
    """From the command's start to its end."""
    memory = []
    started = time.perf_counter()
    with psutil.Popen([sys.executable, "-m", *map(str, command)], stdin=subprocess.DEVNULL) as main:
        while main.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (main, *main.children(recursive=True))
                memory.append(sum(process.memory_info().rss for process in family) / 1e9)
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
        if main.returncode:
            raise OrthnerError(f"{command[0]} ended with status {main.returncode}. See above.")
    return Run(count / (time.perf_counter() - started), memory)


def print_measurements(plain: float, bulk: Run, spark: Run) -> None:
    quarters = ", ".join(f"{bulk.peak_in_quarter(quarter):.2f}" for quarter in (1, 2, 3, 4))
    print("| | Abstracts a second | Share | Peak GB |\n|---|---:|---|---|")
    print(f"| `Tagger.stream`, on strings in memory | {plain:,.0f} | | |")
    print(
        f"| `orthner tag` | {bulk.speed:,.0f} | {bulk.speed / plain:.0%} of `Tagger.stream` "
        f"| {max(bulk.memory):.2f}; by quarter of the run {quarters} |"
    )
    print(
        f"| `serving.spark`, local mode | {spark.speed:,.0f} "
        f"| {spark.speed / bulk.speed:.0%} of `orthner tag` | {max(spark.memory):.2f} |"
    )


def print_estimate(bulk: Run, spark: Run, disk: Sequence[float]) -> None:
    measured = usable_cores()
    gigabytes = " | ".join(
        f"{size * _PUBMED_FILES * _CITATIONS_A_FILE / 1e9:,.0f}" for size in disk
    )
    print("| Cores | Command | Hours | Memory, GB | JSON Lines, GB | Parquet, GB |")
    print("|---:|---|---:|---:|---:|---:|")
    for cores, command, sample, cores_a_file in (
        (2, "orthner tag", bulk, 2),
        (16, "orthner tag", bulk, 2),
        (256, "serving.spark", spark, 1),
    ):
        rounds = math.ceil(_PUBMED_FILES / (cores // cores_a_file))
        hours = rounds * _CITATIONS_A_FILE / (sample.speed / measured * cores_a_file) / 3600
        memory = max(sample.memory) / measured * cores
        print(f"| {cores} | `{command}` | {hours:.1f} | {memory:,.1f} | {gigabytes} |")


def _main() -> None:
    parser = Parser("python -m benchmarks.bulk", "Measure bulk runs, and estimate all of PubMed.")
    add_text_argument(parser)
    parser.add_argument("--model", help="(default: the pretrained model)")
    parser.add_argument("--abstracts", type=positive, default=100_000, metavar="N")
    arguments = parser.parse_args()
    if problem := missing_requirement():
        raise OrthnerError(problem)
    count, files = arguments.abstracts, _FILES_A_CORE * usable_cores()
    texts = [line.text for line in read_documents(arguments.paths, format="lines")]
    if not texts:
        raise OrthnerError("The text has no lines. Give files with one abstract a line.")
    random.Random(0).shuffle(texts)
    del texts[count:]
    with tempfile.TemporaryDirectory() as folder:
        baseline, by_bulk, by_spark = (Path(folder, name) for name in ("in", "bulk", "spark"))
        say(f"Writing {count:,} citations in {files} files.")
        write_baseline(baseline, texts, count, files)
        plain = plain_speed(arguments.model, texts, math.ceil(count * _PLAIN_SHARE))
        options = (baseline, "--model", arguments.model or "pretrained", "--output")
        bulk = timed_run(count, "keras_orthner", "tag", *options, by_bulk)
        spark = timed_run(count, "serving.spark", *options, by_spark)
        outputs = sorted(by_bulk.glob("*.jsonl"))
        same = all(filecmp.cmp(file, by_spark / file.name, shallow=False) for file in outputs)
        # Only distinct abstracts, since repeats would flatter Parquet's compression.
        distinct = min(len(texts), _CITATIONS_A_FILE)
        mentions = Path(folder, "mentions.parquet")
        write_documents(islice(read_documents(outputs), distinct), mentions)
        jsonl = sum(file.stat().st_size for file in outputs) / count
        parquet = mentions.stat().st_size / distinct
    length = sum(map(len, texts)) / len(texts)
    print(
        f"{count:,} abstracts ({len(texts):,} lines of text, {length:,.0f} "
        f"characters on average) on {usable_cores()} cores. "
        f"Spark's output is {'the same' if same else 'NOT the same'}, byte for byte.\n"
    )
    print_measurements(plain, bulk, spark)
    print(f"\nAn abstract takes {jsonl:,.0f} bytes as JSON Lines and {parquet:,.0f} as Parquet.\n")
    print_estimate(bulk, spark, (jsonl, parquet))


if __name__ == "__main__":
    sys.exit(run(_main))
