"""The `orthner` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from keras_orthner import __version__
from keras_orthner.commands import convert, evaluate, link, shell, tag, vocabularies
from keras_orthner.errors import OrthnerError

_COMMANDS = {
    "tag": (tag, "Find mentions in text."),
    "link": (link, "Give ids to the mentions that documents already have."),
    "evaluate": (evaluate, "Score a model, or its predictions, against gold annotations."),
    "convert": (convert, "Convert documents from one format to another."),
    "vocabularies": (vocabularies, "List the vocabularies for linking, or install them."),
}
# Their packages import this one. So each is found by an entry point, and only when it is run.
REGISTERED = {
    "train": "Train a tagger, export it and score it.",
    "serve": "Serve a model over TensorFlow Serving's gRPC and REST protocols.",
}
_ENTRY_POINTS = "orthner.commands"


def main(argv: Sequence[str] | None = None, program: str = "orthner") -> int:
    """`program` is what the user typed, which a registered command quotes in its advice."""
    return shell.run(lambda: _run(sys.argv[1:] if argv is None else argv, program))


def _run(argv: Sequence[str], program: str) -> int | None:
    if argv and argv[0] in REGISTERED:
        return _run_registered(argv[0], argv[1:], program)
    parser = shell.Parser("orthner", "A biomedical named-entity tagger.")
    parser.add_argument("--version", action="version", version=f"orthner {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    for name, summary in REGISTERED.items():
        commands.add_parser(name, help=summary)
    arguments = parser.parse_args(argv)
    if arguments.command in REGISTERED:
        parser.error(f"{arguments.command} must come first")
    return _COMMANDS[arguments.command][0].run(arguments)


def _run_registered(name: str, argv: Sequence[str], program: str) -> int:
    from importlib.metadata import entry_points
    from importlib.util import find_spec

    command = f"{program} {name}"
    remedy = "Install keras-orthner again, with its dependencies."
    entry = next(iter(entry_points(group=_ENTRY_POINTS, name=name)), None)
    if entry is None:
        raise OrthnerError(f"`{command}` is not registered in this installation. {remedy}")
    if not find_spec("tensorflow") and not {"-h", "--help"}.intersection(argv):
        raise OrthnerError(f"`{command}` needs TensorFlow, which is not installed. {remedy}")
    try:
        return int(entry.load()(argv, program=command))
    except ModuleNotFoundError as error:
        raise OrthnerError(
            f"`{command}` needs {error.name}, which is not installed. {remedy}"
        ) from error
