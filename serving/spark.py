"""`with_entities` and `python -m serving.spark`: the Tagger and `orthner tag`, run on Spark."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from keras_orthner.commands import tag
from keras_orthner.commands.folder_runner import run_into_folder
from keras_orthner.commands.shell import Parser, run
from keras_orthner.errors import OrthnerError
from serving.cluster.engine import SparkEngine
from serving.cluster.frames import with_entities
from serving.cluster.session import master_url

__all__ = ["with_entities"]


def _main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m serving.spark", "Tag files into a folder, on Spark.")
    tag.add_arguments(parser, only_into_folder=True)
    parser.add_argument(
        "--master",
        type=master_url,
        metavar="URL",
        help="such as spark://HOST:7077 (default: this machine)",
    )
    arguments = parser.parse_intermixed_args(argv)
    if not arguments.paths or arguments.output is None:
        raise OrthnerError("Spark tags files into a folder. Give INPUT... first, and --output DIR.")
    run_into_folder(
        arguments,
        SparkEngine(arguments.model, arguments.master, arguments.threads, arguments.engine),
    )


if __name__ == "__main__":
    sys.exit(run(_main))
