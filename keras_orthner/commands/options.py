"""The options that say how to read and write, for every command that takes files."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from keras_orthner.commands.shell import say
from keras_orthner.documents import Document
from keras_orthner.formats.discovery import find_sources
from keras_orthner.formats.reading import read_sources
from keras_orthner.formats.registry import READABLE, WRITABLE
from keras_orthner.formats.source import MAX_RECORD, Notes, ReadOptions
from keras_orthner.stored import MAX_CHARACTERS


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--from",
        dest="input_format",
        type=str.lower,
        choices=sorted(READABLE),
        metavar="FORMAT",
        help="%(choices)s (default: recognised from name and content)",
    )
    group.add_argument("--encoding", default="utf-8", help="of the input (default: utf-8)")
    group.add_argument(
        "--text-column",
        dest="text_columns",
        action="append",
        default=[],
        metavar="NAME",
        help="the column or JSON key with the text; repeat it to join several "
        "(default: text; in a table with none, title and abstract)",
    )
    group.add_argument(
        "--id-column",
        metavar="NAME",
        help="the column or JSON key with the id (default: id; in a table with none, pmid)",
    )
    group.add_argument(
        "--tag-names",
        type=lambda names: tuple(name.strip() for name in names.split(",")),
        default=(),
        metavar="NAMES",
        help="the names of numbered tags, from 0 up, such as O,B-Disease,I-Disease",
    )
    group.add_argument(
        "--skip-bad-mentions",
        action="store_true",
        help="leave out and count the input's mentions that do not fit their text",
    )


def add_output_options(parser: argparse.ArgumentParser, default: str, output: str) -> None:
    group = parser.add_argument_group("writing")
    group.add_argument(
        "--to",
        dest="output_format",
        type=str.lower,
        choices=sorted([*WRITABLE, "highlight"]),
        metavar="FORMAT",
        help=f"%(choices)s (default: {default})",
    )
    group.add_argument(
        "--output",
        action=_Output,
        metavar="PATH",
        help=output,
    )
    parser.set_defaults(output_has_slash=False)


class _Output(argparse.Action):
    """Also keeps whether the path ends with a slash, which Path drops."""

    def __call__(self, _: object, namespace: argparse.Namespace, path: Any, *__: object) -> None:
        namespace.output = None if path == "-" else Path(path)
        namespace.output_has_slash = path.endswith(("/", os.sep))


def add_map_option(parser: argparse.ArgumentParser, where: str) -> None:
    parser.add_argument(
        "--map",
        nargs="+",
        action="extend",
        default=[],
        metavar="OLD=NEW",
        help=f"rename a label {where}; OLD= drops it",
    )


def read_options(arguments: argparse.Namespace, *, annotated: bool = False) -> ReadOptions:
    tagging = not annotated and _is_tagging(arguments)
    return ReadOptions(
        arguments.input_format,
        arguments.encoding,
        tuple(arguments.text_columns),
        arguments.id_column,
        annotated,
        skip_bad_mentions=arguments.skip_bad_mentions,
        ignore_mentions=tagging,
        tag_names=arguments.tag_names,
        longest_text=MAX_CHARACTERS if tagging else MAX_RECORD,
    )


def _is_tagging(arguments: argparse.Namespace) -> bool:
    """Whether these are `add_tagging_options`' arguments. Tagging replaces the input's mentions."""
    return "min_score" in arguments and "labels" in arguments


def read_inputs(
    paths: Iterable[str | PathLike[str]], arguments: argparse.Namespace, *, annotated: bool = False
) -> Iterator[Document]:
    """Read as `add_input_options` says. The paths are checked at once; notes follow the end."""
    options, notes = read_options(arguments, annotated=annotated), Notes()
    sources = find_sources(paths, options, notes)

    def documents() -> Iterator[Document]:
        yield from read_sources(sources, options, notes)
        say_notes(notes)

    return documents()


def say_notes(notes: Notes) -> None:
    """Say what was repaired or left out."""
    for phrase, count in notes.items():
        if count:
            say(f"note: {phrase}: {count:,}")
