"""The file runner: inputs, through a step such as tagging, to one output."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

from keras_orthner.commands import highlight
from keras_orthner.commands.options import list_sources, read_options, say_notes, table_extras
from keras_orthner.commands.shell import harmless, say
from keras_orthner.documents import Document
from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.formats.discovery import find_sources, refuse_overwriting, refuse_redirection
from keras_orthner.formats.mention_table import Extras
from keras_orthner.formats.reading import read_sources
from keras_orthner.formats.registry import Format, output_format
from keras_orthner.formats.source import Notes
from keras_orthner.formats.writing import write_documents

Step = Callable[[Iterable[Document]], Iterable[Document]]


def run_files(
    arguments: argparse.Namespace,
    step: Step = iter,
    *,
    given: list[Document] | None = None,
    on_terminal: str | None = None,
    extras: Extras | None = None,
) -> None:
    """Read `arguments.paths`, or take the `given` documents, and write what `step` makes of them.

    `step` is called once the paths, the output and the first document have proved good, so a
    mistake is reported before a model is loaded. `on_terminal` is the default format there.
    Tables gain the `extras`, by default those that the arguments ask for.
    """
    output: Path | None = arguments.output
    to_terminal = output is None and sys.stdout.isatty()
    name = arguments.output_format or (on_terminal if to_terminal else None)
    format: str | Format | None = name
    if name == "highlight":
        colour = to_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        format = Format(name, render=partial(highlight.render, colour=colour, ids=given is None))
    format = output_format(format, output, extras=extras or table_extras(arguments))
    if output is None and format.render is None:
        raise OrthnerError(f"{format.name} cannot go to standard output. Give --output.")
    if arguments.output_has_slash and format.name != "brat":
        raise FileError(f"{output}/", None, "this is a folder", "Give the name of a file to write")
    options, notes = read_options(arguments), Notes()
    sources = find_sources(arguments.paths or ["-"], options, notes) if given is None else []
    if output is None:
        refuse_redirection(sources)
    refuse_overwriting(output, [*sources, *list_sources(arguments)])
    if any(source.path is None for source in sources) and sys.stdin.isatty():
        say("Reading standard input. Type the text, then Ctrl-D on a new line.")
    documents = read_sources(sources, options, notes) if given is None else iter(given)
    # Output on a terminal, or piped to a pager there, would be torn by a progress line.
    with closing(_results(documents, step, progress=output is not None)) as results:
        if output is not None:
            write_documents(results, output, format=format, notes=notes)
        else:
            _print(results, format, notes, to_terminal)
    say_notes(notes)


def _results(
    documents: Iterator[Document], step: Step, *, progress: bool
) -> Generator[Document, None, None]:
    first = list(islice(documents, 1))
    results = step(chain(first, documents))
    if progress and sys.stderr.isatty():
        from tqdm import tqdm

        results = tqdm(results, unit=" documents", delay=1)
    yield from results


def _print(results: Iterator[Document], format: Format, notes: Notes, to_terminal: bool) -> None:
    assert format.render
    first = list(islice(results, 1))  # an early error leaves not even a header
    pieces = format.render(chain(first, results), notes)
    if to_terminal and format.name != "highlight":
        pieces = map(harmless, pieces)
    sys.stdout.flush()
    stream = sys.stdout.buffer  # UTF-8 with untranslated line ends, whatever the locale
    for piece in pieces:
        stream.write(piece.encode())
        if to_terminal:
            stream.flush()
    stream.flush()
