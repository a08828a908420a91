"""`orthner tag`, and the options and the runner that every other way of tagging shares."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from keras_orthner.backends.engines import ENGINES
from keras_orthner.bulk.job import Engine, split_labels
from keras_orthner.bulk.local import LocalEngine
from keras_orthner.bulk.served import ServedEngine
from keras_orthner.commands.folder_runner import run_into_folder, wants_folder
from keras_orthner.commands.link import add_link_options, load_linker
from keras_orthner.commands.options import (
    add_input_options,
    add_output_options,
    add_terms_option,
    load_terms,
    table_extras,
)
from keras_orthner.commands.runner import run_files
from keras_orthner.commands.shell import positive
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.tagger import Tagger


def add_tagging_options(parser: argparse.ArgumentParser, *, only_into_folder: bool = False) -> None:
    """Everything but where the model comes from."""
    if only_into_folder:
        parser.add_argument("paths", nargs="*", metavar="INPUT", help="files and folders")
        default_format, output = "jsonl", "the folder for an output for each input"
    else:
        parser.add_argument(
            "paths", nargs="*", metavar="PATH", help="files and folders (default: standard input)"
        )
        parser.add_argument(
            "--text", action="append", type=_text, help="a text to tag, in place of files"
        )
        default_format = "highlight on a terminal; by the output's extension, or else jsonl"
        output = (
            "the file to write; or a folder, for a resumable run with an output for each input "
            "(default: standard output)"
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
    add_terms_option(parser)
    add_link_options(parser, "also give each mention the ids of what it names")
    add_input_options(parser)
    add_output_options(parser, default_format, output)


def tag_inputs(
    arguments: argparse.Namespace, make_tagger: Callable[[], Tagger], engine: Engine | None = None
) -> None:
    """Tag as `add_tagging_options` says.

    The Tagger is made after the checks, and closed. A run into a folder uses `engine`, if given.
    """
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

    if wants_folder(arguments):
        run_into_folder(arguments, engine or ServedEngine(make_tagger))
        return
    terms = load_terms(arguments, has_input=bool(arguments.paths or given))

    def step(documents: Iterable[Document]) -> Iterator[Document]:
        link = load_linker(arguments).stream if arguments.link else iter
        with make_tagger()._with_terms(terms) as tagger:
            labels = split_labels(arguments.labels or (), tagger.labels) or None
            yield from link(tagger.stream(documents, min_score=arguments.min_score, labels=labels))

    extras = table_extras(arguments, terms)
    run_files(arguments, step, given=given, on_terminal="highlight", extras=extras)


def add_arguments(parser: argparse.ArgumentParser, *, only_into_folder: bool = False) -> None:
    parser.add_argument(
        "--model", help="a run, a base of versions or one version (default: the pretrained model)"
    )
    parser.add_argument(
        "--threads", type=positive, metavar="N", help="the cores to use (default: all)"
    )
    add_engine_option(parser)
    add_tagging_options(parser, only_into_folder=only_into_folder)


def add_engine_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default="auto",
        help="what runs the model (default: auto, which is numpy wherever that can)",
    )


def run(arguments: argparse.Namespace) -> None:
    model, threads, engine = arguments.model, arguments.threads, arguments.engine
    load = partial(Tagger.load, model, threads=threads, engine=engine)
    tag_inputs(arguments, load, LocalEngine(model, threads, engine))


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
