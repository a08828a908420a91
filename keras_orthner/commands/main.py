"""The `orthner` command."""

from __future__ import annotations

from collections.abc import Sequence

from keras_orthner import __version__
from keras_orthner.commands import convert, evaluate, link, shell, tag, vocabularies

_COMMANDS = {
    "tag": (tag, "Find mentions in text."),
    "link": (link, "Give ids to the mentions that documents already have."),
    "evaluate": (evaluate, "Score a model, or its predictions, against gold annotations."),
    "convert": (convert, "Convert documents from one format to another."),
    "vocabularies": (vocabularies, "List the vocabularies for linking, or install them."),
}


def main(argv: Sequence[str] | None = None) -> int:
    return shell.run(lambda: _run(argv))


def _run(argv: Sequence[str] | None) -> int | None:
    parser = shell.Parser("orthner", "A biomedical named-entity tagger.")
    parser.add_argument("--version", action="version", version=f"orthner {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    arguments = parser.parse_args(argv)
    return _COMMANDS[arguments.command][0].run(arguments)
