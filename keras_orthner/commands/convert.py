"""`orthner convert`: documents from one format to another."""

from __future__ import annotations

import argparse

from keras_orthner.commands.options import add_input_options, add_output_options
from keras_orthner.commands.runner import run_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default: standard input)"
    )
    add_input_options(parser)
    add_output_options(
        parser,
        default="by the output's extension, or else jsonl",
        output="the file to write, or a new folder for brat (default: standard output)",
    )


def run(arguments: argparse.Namespace) -> None:
    run_files(arguments)
