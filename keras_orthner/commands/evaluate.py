"""`orthner evaluate`: a model, or a file of predictions, against gold annotations."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from keras_orthner.commands.link import add_link_options, load_linker
from keras_orthner.commands.options import (
    add_input_options,
    add_map_option,
    add_terms_option,
    list_sources,
    load_terms,
    read_options,
    say_notes,
)
from keras_orthner.commands.shell import harmless
from keras_orthner.commands.tag import add_engine_option
from keras_orthner.documents import Document
from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.evaluation.concept_tables import link_record, link_tables
from keras_orthner.evaluation.concepts import has_ids, score_links
from keras_orthner.evaluation.page import render_page
from keras_orthner.evaluation.pairing import pair_documents
from keras_orthner.evaluation.record import as_record
from keras_orthner.evaluation.results import Evaluation, comparable_labels, evaluate
from keras_orthner.evaluation.tables import Table, describe, error_tables, score_tables
from keras_orthner.formats.discovery import find_sources, refuse_overwriting
from keras_orthner.formats.files import write_text
from keras_orthner.formats.reading import read_sources
from keras_orthner.formats.source import Notes, ReadOptions, Source
from keras_orthner.labels import labels_of, parse_label_map, relabel
from keras_orthner.tagger import Tagger

_EXAMPLES_PRINTED = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold",
        nargs="*",
        metavar="GOLD",
        help="annotated files and folders, which the reading options describe "
        "(default: standard input)",
    )
    system = parser.add_mutually_exclusive_group()
    system.add_argument(
        "--model", help="a run, a base of versions or one version (default: the pretrained model)"
    )
    system.add_argument(
        "--predictions",
        metavar="PATH",
        help="a file or folder of tagged documents to score instead",
    )
    add_engine_option(parser)
    add_terms_option(parser)
    add_map_option(parser, where="in the gold and in the predictions")
    add_link_options(parser, "also score the ids, on the gold's mentions and end to end")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--html",
        type=Path,
        metavar="PATH",
        help="also write a page with gold and predicted mentions side by side",
    )
    add_input_options(parser)


def run(arguments: argparse.Namespace) -> None:
    mapping = parse_label_map(arguments.map)
    if arguments.terms and arguments.predictions is not None:
        raise OrthnerError(
            "--terms is for a model. Give it to the command that made --predictions."
        )
    terms = load_terms(arguments, has_input=bool(arguments.gold))
    _refuse_overwriting(arguments.html, list_sources(arguments))
    gold, notes = _read_gold(arguments)
    if arguments.link and not has_ids(gold):
        raise OrthnerError("The gold's mentions have no ids. Give gold that has, or omit --link.")
    linker = load_linker(arguments) if arguments.link else None
    if arguments.predictions is not None:
        system = {"predictions": arguments.predictions}
        unordered, more_notes = _read_predictions(arguments)
        notes += more_notes
        predicted = pair_documents(gold, unordered, arguments.predictions)
        offered = comparable_labels(labels_of(gold), labels_of(predicted), mapping)
    else:
        with Tagger.load(arguments.model, engine=arguments.engine)._with_terms(terms) as tagger:
            system = {
                "model": arguments.model or "pretrained",
                "recipe": tagger._info["recipe"],
                "trained_on": tagger._info["trained_on"],
            }
            offered = comparable_labels(labels_of(gold), set(tagger.labels), mapping)
            predicted = tagger.tag(gold)
    gold, predicted = relabel(gold, mapping), relabel(predicted, mapping)
    evaluation = evaluate(gold, predicted, offered)
    if terms:
        evaluation.notes.append(f"The terms in {', '.join(arguments.terms)} overrule the model.")
    links = None
    if linker:
        if arguments.predictions is not None and has_ids(predicted):
            evaluation.notes.append("End to end, the ids are the predictions' own.")
        else:
            predicted = linker.link(predicted)
        links = score_links(gold, linker.link(gold), predicted, linker._successors)

    if arguments.html:
        write_text(
            arguments.html, render_page(evaluation, system, link_tables(links) if links else ())
        )
    say_notes(notes)  # only now, so that a mistake gets one line
    if arguments.json:
        more = {"linking": link_record(links)} if links else {}
        report = json.dumps(as_record(evaluation, system) | more, indent=2)
    else:
        report = "\n".join(_report(evaluation, system, link_tables(links) if links else []))
    sys.stdout.buffer.write(f"{report}\n".encode(errors="backslashreplace"))


def _read_gold(arguments: argparse.Namespace) -> tuple[list[Document], Notes]:
    paths = arguments.gold or ["-"]
    if "-" in paths and (arguments.predictions == "-" or sys.stdin.isatty()):
        raise OrthnerError("No gold files were given. Name them first: orthner evaluate GOLD...")
    documents, notes = _read(paths, read_options(arguments, annotated=True), arguments.html, "gold")
    if not documents:
        raise OrthnerError("The gold has no documents. Give annotated files as GOLD.")
    return documents, notes


def _read_predictions(arguments: argparse.Namespace) -> tuple[list[Document], Notes]:
    """The gold's reading options would misread what `orthner tag` wrote from it."""
    options = ReadOptions(None, "utf-8", (), None, annotated=True)
    try:
        return _read([arguments.predictions], options, arguments.html, "predictions")
    except FileError as error:
        if any(flag in error.remedy for flag in ("--from", "--encoding", "-column")):
            error.remedy = (
                "Give annotated UTF-8 files, such as `orthner tag` or `orthner convert` writes; "
                "the reading options apply to the gold alone"
            )
        raise


def _refuse_overwriting(page: Path | None, sources: list[Source]) -> None:
    try:
        refuse_overwriting(page, sources)
    except FileError as error:
        error.remedy = "Give another path to --html"
        raise


def _read(
    paths: list[str], options: ReadOptions, page: Path | None, side: str
) -> tuple[list[Document], Notes]:
    notes = Notes()
    sources = find_sources(paths, options, notes)
    _refuse_overwriting(page, sources)
    documents = list(read_sources(sources, options, notes))
    return documents, Notes({f"in the {side}, {phrase}": count for phrase, count in notes.items()})


def _report(evaluation: Evaluation, system: Mapping[str, str], more: list[Table]) -> Iterator[str]:
    yield from map(_one_line, describe(evaluation, system))
    for table in (*score_tables(evaluation), *error_tables(evaluation, _EXAMPLES_PRINTED), *more):
        yield from ("", table.title, *_aligned(table))


def _aligned(table: Table) -> Iterator[str]:
    rows = [list(map(_one_line, row)) for row in table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(width) if column in table.numeric else cell.ljust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  ".join(("", *cells)).rstrip()


def _one_line(text: str) -> str:
    return harmless(text).replace("\n", "\\n").replace("\t", "\\t")
