"""`python -m benchmarks.linking`: the linker's accuracy, and what it costs. See docs/linking.md."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import linking_accuracy, linking_cost
from benchmarks.abstracts import add_text_argument, draw_abstracts
from keras_orthner.commands.shell import Parser, positive, run


def _main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m benchmarks.linking", "Measure the linker.")
    parts = parser.add_subparsers(dest="part", required=True, metavar="PART")
    for name, summary in (
        ("accuracy", "on the test sets' gold mentions, with and without the vocabularies"),
        ("end-to-end", "F1 of the pretrained tagger and the linker on BioRED's test set"),
    ):
        parts.add_parser(name, help=summary).add_argument(
            "data", type=Path, help="the folder with corpora, more-corpora and vocabularies"
        )
    cost = parts.add_parser("cost", help="start-up, memory and time, with and without --link")
    add_text_argument(cost)
    cost.add_argument("--abstracts", type=positive, default=5000, help="default: %(default)s")
    cost.add_argument("--rounds", type=positive, default=3, help="default: %(default)s")
    arguments = parser.parse_args(argv)
    if arguments.part == "cost":
        texts = draw_abstracts(arguments.paths, arguments.abstracts).timed
        print(linking_cost.report(texts, arguments.rounds))
    elif arguments.part == "accuracy":
        print(linking_accuracy.report(arguments.data))
    else:
        print(linking_accuracy.end_to_end(arguments.data))


if __name__ == "__main__":
    sys.exit(run(_main))
