"""`python -m train.vectors TEXT... --output FILE`: trains word vectors for `train.fit`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from keras_orthner.commands.options import add_input_options, read_inputs
from keras_orthner.commands.shell import Parser, positive, run, say
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.files import whole_file
from keras_orthner.passages import mark_passages
from keras_orthner.runtime import usable_cores
from train.environment import add_threads_option
from train.fit import seed
from train.jobs import DEFAULT_SEED


def main(argv: Sequence[str] | None = None) -> int:
    return run(lambda: _vectors(argv))


def _parser() -> Parser:
    parser = Parser("python -m train.vectors", "Train word vectors on unlabelled text.")
    parser.add_argument("text", nargs="+", metavar="TEXT", help="files or folders, in any format")
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="a new file: word2vec's text format if it ends in .txt or .vec, else its binary one",
    )
    for option, default, meaning in (
        ("--size", 200, "the numbers in a vector"),
        ("--epochs", 8, "passes over the text"),
        ("--min-count", 3, "a rarer word gets no vector"),
    ):
        text = f"{meaning} (default: {default})"
        parser.add_argument(option, type=positive, default=default, metavar="N", help=text)
    parser.add_argument(
        "--without-held-out",
        action="store_true",
        help="leave out each line that has a dev or test sentence of a built-in or extra corpus",
    )
    parser.add_argument("--seed", type=seed, default=DEFAULT_SEED, metavar="N")
    add_threads_option(parser)
    add_input_options(parser)
    return parser


def _vectors(argv: Sequence[str] | None) -> None:
    arguments = _parser().parse_args(argv)
    output = arguments.output
    if output.exists():
        raise OrthnerError(f"{output} exists. Name a new file with --output.")
    texts = _lines(read_inputs(arguments.text, arguments))

    from train.data.held_out import all_held_out
    from train.embeddings.skip_gram import train_vectors, write_vectors

    if arguments.without_held_out:
        held_out = all_held_out()
        texts = (text for text in texts if not held_out.occurs_in(text))
    with whole_file(output) as file:  # opened first, so that a bad path costs no training
        vectors = train_vectors(
            texts,
            size=arguments.size,
            epochs=arguments.epochs,
            min_count=arguments.min_count,
            threads=arguments.threads or usable_cores(),
            seed=arguments.seed,
        )
        write_vectors(vectors, file, output.name)
    say(f"Wrote {len(vectors):,} vectors. Use them with: orthner train --vectors {output}")


def _lines(documents: Iterable[Document]) -> Iterator[str]:
    """A plain file is one document, and may be far too long to cut at once."""
    for document in documents:
        yield from mark_passages(document).text.split("\n")


if __name__ == "__main__":
    sys.exit(main())
