"""The options that say how to read and write, for every command that takes files."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keras_orthner.commands.shell import say
from keras_orthner.documents import Document
from keras_orthner.errors import FileError
from keras_orthner.formats.discovery import find_sources
from keras_orthner.formats.mention_table import Extras
from keras_orthner.formats.reading import read_sources
from keras_orthner.formats.registry import READABLE, WRITABLE
from keras_orthner.formats.source import MAX_RECORD, Notes, ReadOptions, Source
from keras_orthner.stored import MAX_CHARACTERS
from keras_orthner.tagger import open_terms

if TYPE_CHECKING:
    from keras_orthner.terms.matcher import Terms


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
    add = parser.add_argument_group("more columns in CSV, TSV and Parquet").add_argument
    add("--sentence", action="store_true", help="each mention's sentence, and its number")
    add("--section", action="store_true", help="the type of its passage, such as title")
    add(
        "--meta",
        action="append",
        default=[],
        metavar="NAME",
        help="a key of the document's metadata, such as year or an input's column; repeat it",
    )


def table_extras(arguments: argparse.Namespace, terms: Terms | None = None) -> Extras:
    """Linking asks for the concepts' columns, and so does a term list with ids."""
    concepts = getattr(arguments, "link", False) or bool(terms and terms.has_ids)
    return Extras(concepts, arguments.sentence, arguments.section, arguments.meta)


def add_terms_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--terms",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="names that are always found, and overrule the model: "
        "CSV, TSV or Excel, with name, label and optionally id",
    )


def list_sources(arguments: argparse.Namespace) -> list[Source]:
    """Term lists and vocabularies are inputs too, which no output may replace."""
    names = [*getattr(arguments, "terms", ()), *getattr(arguments, "vocabularies", ())]
    names += [name.partition("=")[2] for name in map(str, names) if "=" in name]  # LABEL=FILE
    paths = [path for name in names if (path := Path(name).expanduser()).is_file()]
    return [Source(path, Path(path.name), path.name) for path in paths]


def load_terms(arguments: argparse.Namespace, *, has_input: bool) -> Terms | None:
    try:
        return open_terms(arguments.terms, say)
    except FileError as error:
        if not has_input and Path(error.path) in map(Path, arguments.terms[1:]):
            error.remedy += ". If this is an input, give it before --terms"
        raise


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
