"""CPU time and peak memory of `orthner convert`, for every reader, as the input grows.

    python -m benchmarks.convert [--sizes 3000 30000] [--pairs pubmed-xml:jsonl ...]

The abstracts are made up: about 1,500 characters and, where the format holds them, 10 mentions.
The records have none of the authors and references that make real ones slower to parse.
Start-up, measured as the time for one abstract, is taken off each time.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from multiprocessing import get_context
from pathlib import Path

from benchmarks.convert_inputs import ARCHIVES, write_input
from keras_orthner.formats.registry import READABLE

_BY_TOKEN = ("conll", "hugging-face", "webanno")  # these get a tenth as many abstracts


def measure(source: str, target: str, count: int) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        given, output = Path(folder, "in"), Path(folder, "out")
        # In a process of its own, because a child inherits its parent's peak.
        writer = get_context("fork").Process(target=write_input, args=(given, source, count))
        writer.start()
        writer.join()
        command = ["convert", str(given), "--to", target, "--output", str(output)]
        if source not in ARCHIVES:
            command += ["--from", source]
        program = [sys.executable, "-m", "keras_orthner"]
        with subprocess.Popen([*program, *command], stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"The conversion from {source} to {target} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure `orthner convert`.")
    parser.add_argument("--sizes", nargs="+", type=int, default=[3_000, 30_000])
    every_reader = [f"{name}:jsonl" for name in (*READABLE, *ARCHIVES)]
    parser.add_argument("--pairs", nargs="+", default=every_reader, metavar="FROM:TO")
    arguments = parser.parse_args()
    print("| From | To | Abstracts | CPU seconds | Peak MB |\n|---|---|---:|---:|---:|")
    for pair in arguments.pairs:
        source, _, target = pair.partition(":")
        counts = [max(size // 10, 1) if source in _BY_TOKEN else size for size in arguments.sizes]
        start_up, _ = measure(source, target, 1)
        results = [measure(source, target, count) for count in counts]
        columns = (
            [f"{count:,}" for count in counts],
            [f"{max(seconds - start_up, 0):.2f}" for seconds, _ in results],
            [f"{peak:.0f}" for _, peak in results],
        )
        print(f"| {source} | {target} | {' | '.join(map(' / '.join, columns))} |", flush=True)


if __name__ == "__main__":
    main()
