"""`python -m train.reproduce`: the paper's Table 3, and a test of its claim."""

from __future__ import annotations

import argparse
import signal
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from keras_orthner.commands.shell import USER_ERROR, Parser, positive, run, say
from keras_orthner.errors import OrthnerError
from keras_orthner.inference.text import RULES_VERSION
from keras_orthner.inference.text.cutting import cut
from keras_orthner.settings import ARCHITECTURES
from train import runs
from train.corpora import CORPUS_NAMES, Corpus, load_corpus
from train.environment import add_threads_option
from train.fit import seed
from train.jobs import corpus_job
from train.recipes import RECIPES, Recipe
from train.reproduction.estimate import estimate
from train.reproduction.fingerprints import fingerprint, settings_of, vectors_digest
from train.reproduction.measuring import measure
from train.reproduction.paper import PUBLISHED
from train.reproduction.plan import Cell, plan
from train.reproduction.results import read_results, write_result

_PASSED_TO_FIT = ("recipe", "vectors", "epochs", "threads")


def _parser() -> Parser:
    parser = Parser("python -m train.reproduce", "Train the paper's table, and report on it.")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    parser.add_argument(
        "--corpus", **several, choices=CORPUS_NAMES, help=f"default: {' '.join(PUBLISHED)}"
    )
    parser.add_argument(
        "--architecture", **several, choices=ARCHITECTURES, help="default: all of %(choices)s"
    )
    parser.add_argument(
        "--seed",
        **{**several, "metavar": "N"},
        type=seed,
        help="default: 1, and also 2 and 3 for the claim on ncbi",
    )
    parser.add_argument("--recipe", choices=RECIPES, default="paper", help="default: paper")
    parser.add_argument("--vectors", metavar="FILE|none", help="as for train.fit")
    parser.add_argument("--epochs", type=positive, metavar="N", help="as for train.fit")
    for flag, default, content in (
        ("--output", "runs/reproduce", "the runs"),
        ("--results", "docs/reproduction", "the results and the report"),
    ):
        parser.add_argument(
            flag, type=Path, default=default, metavar="DIR", help=f"{content} (default: {default})"
        )
    parser.add_argument(
        "--report-only", action="store_true", help="estimate and report, but train nothing"
    )
    add_threads_option(parser)
    return parser


def _reproduce() -> int:
    arguments = _parser().parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the training stops too
    recipe = RECIPES[arguments.recipe]
    if arguments.epochs:
        recipe = replace(recipe, epochs=arguments.epochs, min_steps=0)
    names = arguments.corpus or PUBLISHED
    corpora = {name: load_corpus(name) for name in names}
    settings = _settings(corpora, recipe, arguments.vectors)
    folder = arguments.results / recipe.name
    finished = read_results(folder, settings)
    done = {result.cell for result in finished}
    cells = plan(names, arguments.architecture or ARCHITECTURES, arguments.seed)
    cells = [cell for cell in cells if cell not in done]
    tokens = {name: _count_tokens(corpora[name]) for name in {cell.corpus for cell in cells}}
    say(estimate(cells, finished, tokens, recipe.epochs) if cells else "Every run is finished.")

    from train.reproduction.report import REPORT, write_report

    write_report(finished, folder)
    for number, cell in enumerate([] if arguments.report_only else cells, start=1):
        say(f"\nRun {number} of {len(cells)}: {cell}")
        # Under its fingerprint, a run with other settings is never taken for this one.
        place = arguments.output / recipe.name / f"{cell}-{fingerprint(settings[cell.corpus])}"
        if not runs.is_finished(place) and not _fit(cell, place, arguments):
            return USER_ERROR
        result = measure(place, corpora[cell.corpus], settings[cell.corpus])
        write_result(result, folder)
        say(f"{cell}: test F1 {result.test['f1']:.2f}")
        write_report(read_results(folder, settings), folder)
    print(folder / REPORT)
    return 0


def _settings(
    corpora: Mapping[str, Corpus], recipe: Recipe, vectors: str | None
) -> dict[str, dict[str, Any]]:
    digest = vectors_digest(vectors)
    return {
        name: settings_of(corpus_job(corpus, recipe).config(), digest, RULES_VERSION)
        for name, corpus in corpora.items()
    }


def _count_tokens(corpus: Corpus) -> int:
    return sum(len(text.start) for text in cut(document.text for document in corpus.train))


def _fit(cell: Cell, place: Path, arguments: argparse.Namespace) -> bool:
    """False if train.fit refused, in which case it has said why."""
    passed = {name: value for name in _PASSED_TO_FIT if (value := getattr(arguments, name))}
    options = {**cell._asdict(), **passed, "output": place}
    flags = (f"--{name}={value}" for name, value in options.items())
    command = [sys.executable, "-m", "train.fit", *flags, "--resume"]
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status not in (0, USER_ERROR):
        raise OrthnerError(f"Training {cell} ended with status {status}. Run this again to resume.")
    return status == 0


if __name__ == "__main__":
    sys.exit(run(_reproduce))
