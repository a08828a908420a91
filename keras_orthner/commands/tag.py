"""`orthner tag`, and the options and the runner that every other way of tagging shares."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from keras_orthner.commands.options import add_input_options, add_output_options
from keras_orthner.commands.runner import run_files
from keras_orthner.commands.shell import positive
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.tagger import Tagger


def add_tagging_options(parser: argparse.ArgumentParser) -> None:
    """Everything but where the model comes from."""
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default: standard input)"
    )
    parser.add_argument(
        "--text", action="append", type=_text, help="a text to tag, in place of files"
    )
    parser.add_argument(
        "--min-score",
        type=_probability,
        default=0.0,
        metavar="P",
        help="keep only mentions that score at least this, from 0 to 1",
    )
    parser.add_argument(
        "--labels",
        nargs="+",
        action="extend",
        metavar="LABEL",
        help="keep only mentions with these labels, separated by spaces or commas",
    )
    add_input_options(parser)
    add_output_options(
        parser, default="highlight on a terminal; by the output's extension, or else jsonl"
    )


def tag_inputs(arguments: argparse.Namespace, make_tagger: Callable[[], Tagger]) -> None:
    """Tag as `add_tagging_options` says. The Tagger is made after the checks, and closed."""
    given = None
    if arguments.text is not None:
        if arguments.paths:
            raise OrthnerError(
                f"Both --text and the path {arguments.paths[0]!r} were given. "
                "Give one or the other, and put the text in quotes."
            )
        given = [Document(str(number), text) for number, text in enumerate(arguments.text, 1)]
    elif not arguments.paths and _ends_with_path(arguments.labels or []):
        raise OrthnerError(
            f"{arguments.labels[-1]} was taken for a label. Give paths before --labels."
        )

    def step(documents: Iterable[Document]) -> Iterator[Document]:
        with make_tagger() as tagger:
            yield from tag_documents(tagger, documents, arguments)

    run_files(arguments, step, given=given, on_terminal="highlight")


def tag_documents(
    tagger: Tagger, documents: Iterable[Document], arguments: argparse.Namespace
) -> Iterator[Document]:
    """Tag, and keep what --min-score and --labels ask for."""
    labels = arguments.labels and [
        label.strip()
        for value in arguments.labels
        for label in ([value] if value in tagger.labels else value.strip(",").split(","))
    ]
    return tagger.stream(documents, min_score=arguments.min_score, labels=labels)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a run, a base of versions or one version (default: the pretrained model)"
    )
    parser.add_argument(
        "--threads", type=positive, metavar="N", help="the cores to use (default: all)"
    )
    add_tagging_options(parser)


def run(arguments: argparse.Namespace) -> None:
    tag_inputs(arguments, lambda: Tagger.load(arguments.model, threads=arguments.threads))


def _ends_with_path(labels: list[str]) -> bool:
    """`--labels` takes every word after it, and the command would wait for standard input."""
    return len(labels) > 1 and Path(labels[-1]).exists()


def _text(value: str) -> str:
    try:
        return os.fsencode(value).decode() if _has_raw_bytes(value) else value
    except UnicodeError:
        raise argparse.ArgumentTypeError(
            "this is not UTF-8; put it in a file and give --encoding"
        ) from None


def _has_raw_bytes(value: str) -> bool:
    """Python passes on the bytes that the locale cannot decode as lone surrogates."""
    return any("\ud800" <= character <= "\udfff" for character in value)


def _probability(value: str) -> float:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a number from 0 to 1")
    return number
