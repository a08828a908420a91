"""`python -m benchmarks.linking`: the linker's accuracy, and what it costs. See docs/linking.md."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import linking_accuracy, linking_cost, linking_peer
from benchmarks.abstracts import add_text_argument, draw_abstracts
from keras_orthner.commands.shell import Parser, positive, run


def _main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m benchmarks.linking", "Measure the linker.")
    parts = parser.add_subparsers(dest="part", required=True, metavar="PART")
    for name, summary in (
        ("accuracy", "on the test sets' gold mentions, with and without the vocabularies"),
        ("end-to-end", "F1 of the pretrained tagger and the linker on BioRED's test set"),
        ("peer", "Gilda, built from the same vocabularies, on the same mentions"),
    ):
        part = parts.add_parser(name, help=summary)
        part.add_argument(
            "data", type=Path, help="the folder with corpora, more-corpora and vocabularies"
        )
        if name == "peer":
            part.add_argument("--python", required=True, help="a Python that has gilda")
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
    elif arguments.part == "peer":
        print(linking_peer.report(arguments.data, arguments.python))
    else:
        print(linking_accuracy.end_to_end(arguments.data))


if __name__ == "__main__":
    sys.exit(run(_main))
