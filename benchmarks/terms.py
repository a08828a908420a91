"""`python -m benchmarks.terms`: what a long term list costs. See docs/term-lists.md."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.abstracts import add_text_argument, draw_abstracts
from benchmarks.processes import ask
from keras_orthner.commands.shell import Parser, positive, run, say


def _main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m benchmarks.terms", "Measure tagging with a long term list.")
    add_text_argument(parser)
    parser.add_argument("--names", type=positive, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--abstracts", type=positive, default=1500, help="default: %(default)s")
    parser.add_argument("--rounds", type=positive, default=3, help="default: %(default)s")
    arguments = parser.parse_args(argv)
    abstracts = draw_abstracts(arguments.paths, arguments.abstracts)
    with TemporaryDirectory() as folder:
        path = Path(folder, "terms.tsv")
        ask("term_list", path=path, names=arguments.names)
        os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = folder  # an empty cache
        say("Indexing the list.")
        starts = {
            "No list": ask("term_tagging", terms=[], warm_up=abstracts.singles),
            "The list, first load": ask("term_tagging", terms=[path], warm_up=abstracts.singles),
            "The list, from the cache": ask(
                "term_tagging", terms=[path], warm_up=abstracts.singles
            ),
        }
        rounds = [
            ask("term_tagging", terms=[path], warm_up=abstracts.warm_up, timed=abstracts.timed)
            for _ in range(arguments.rounds)
        ]
    print(f"{arguments.names:,} names, one thread.\n")
    print("| | Load, CPU seconds | Peak MB |\n|---|--:|--:|")
    for title, figures in starts.items():
        print(f"| {title} | {figures['load']:.2f} | {figures['peak_mb']:.0f} |")
    plain, listed = (median(each[side] for each in rounds) for side in ("plain", "listed"))
    slower = ", ".join(f"{each['listed'] / each['plain'] - 1:.0%}" for each in rounds)
    print(
        f"\n{arguments.abstracts:,} abstracts: {plain:.2f} CPU seconds with no list, and "
        f"{listed:.2f} with it, which matches {rounds[0]['matches']:,} times. Slower by {slower}."
    )


if __name__ == "__main__":
    sys.exit(run(_main))
