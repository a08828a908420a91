"""`orthner link`, and the options by which the other commands link."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from keras_orthner.commands.options import add_input_options, add_output_options
from keras_orthner.commands.runner import run_files
from keras_orthner.commands.shell import say
from keras_orthner.documents import Document

if TYPE_CHECKING:
    from keras_orthner.linking.linker import Linker


def add_link_options(parser: argparse.ArgumentParser, meaning: str | None) -> None:
    """`--vocabulary`, which implies `--link`; and that flag, if it has a `meaning`."""
    group = parser.add_argument_group("linking")
    if meaning:
        group.add_argument("--link", action="store_true", help=meaning)
    group.add_argument(
        "--vocabulary",
        dest="vocabularies",
        nargs="+",
        action=_Vocabularies,
        default=[],
        metavar="[LABEL=]FILE",
        help="link to your own ids first: OBO, or a table with name, id and optionally label",
    )


class _Vocabularies(argparse.Action):
    def __call__(
        self, _: object, namespace: argparse.Namespace, files: object, *__: object
    ) -> None:
        assert isinstance(files, list)
        namespace.vocabularies, namespace.link = [*namespace.vocabularies, *files], True


def load_linker(arguments: argparse.Namespace) -> Linker:
    from keras_orthner.linking.linker import open_linker
    from keras_orthner.linking.own import parse_own_files
    from keras_orthner.linking.store import named_folder

    return open_linker(parse_own_files(arguments.vocabularies), named_folder(), say)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files and folders with mentions (default: standard input)",
    )
    add_link_options(parser, meaning=None)
    add_input_options(parser)
    add_output_options(
        parser,
        default="highlight on a terminal; by the output's extension, or else jsonl",
        output="the file to write, or a new folder for brat (default: standard output)",
    )
    parser.set_defaults(link=True)


def run(arguments: argparse.Namespace) -> None:
    linker = load_linker(arguments)
    mentions = linked = 0

    def step(documents: Iterable[Document]) -> Iterator[Document]:
        nonlocal mentions, linked
        for document in linker.stream(documents):
            mentions += len(document.entities)
            linked += sum(bool(entity.concepts) for entity in document.entities)
            yield document

    run_files(arguments, step, on_terminal="highlight")
    if mentions:
        say(f"Mentions with an id: {linked:,} of {mentions:,}.")
    else:
        say("note: the input has no mentions. `orthner tag --link` finds and links them.")
