"""`python -m train.fit`: trains a model, exports it and scores it."""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from keras_orthner.commands.options import add_input_options, add_map_option, read_options
from keras_orthner.commands.shell import Parser, positive, run, say
from keras_orthner.errors import OrthnerError
from keras_orthner.labels import parse_label_map
from keras_orthner.settings import ARCHITECTURES
from keras_orthner.stored import find_export
from train import runs
from train.corpora import CORPUS_NAMES, Corpus, load_corpus
from train.data import own_data, stated_labels
from train.data.stated_labels import Source
from train.environment import add_threads_option, start_tensorflow
from train.jobs import DEFAULT_ARCHITECTURE, DEFAULT_SEED, Job, corpus_job
from train.loop.fine_tuning import FEW_SENTENCES, starting_from
from train.loop.report import report
from train.recipes import RECIPES


def main(argv: Sequence[str] | None = None, program: str = "python -m train.fit") -> int:
    return run(lambda: _fit(sys.argv[1:] if argv is None else argv, program))


def _parser(program: str) -> Parser:
    parser = Parser(program, "Train a tagger, export it and score it.")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--corpus", choices=CORPUS_NAMES, help="a built-in corpus")
    files: dict[str, Any] = {
        "nargs": "+",
        "action": "extend",
        "type": Source.parse,
        "metavar": "PATH",
    }
    source.add_argument(
        "--train",
        **files,
        help="annotated files or folders; PATH:LABEL,LABEL is annotated for those labels alone",
    )
    parser.add_argument("--dev", **files, help="chooses the epoch (default: a tenth of --train)")
    parser.add_argument("--test", **files, help="scored once, at the end")
    parser.add_argument(
        "--output", type=Path, metavar="RUN", help="a new folder (default: runs/<corpus>)"
    )
    parser.add_argument("--recipe", choices=RECIPES, default="default")
    parser.add_argument(
        "--architecture", choices=ARCHITECTURES, help=f"default: {DEFAULT_ARCHITECTURE}"
    )
    parser.add_argument(
        "--vectors",
        metavar="FILE|MODEL|none",
        help="a file of word2vec or GloVe, or a model with vectors (default: the shipped ones)",
    )
    parser.add_argument("--epochs", type=positive, metavar="N", help="default: the recipe's")
    parser.add_argument("--seed", type=seed, default=DEFAULT_SEED, metavar="N")
    parser.add_argument("--init", metavar="MODEL|pretrained", help="fine-tune this model")
    parser.add_argument(
        "--tune",
        choices=("auto", "new", "all"),
        default="auto",
        help="with --init, train the new labels alone, or all weights "
        f"(default: new, if there are any and under {FEW_SENTENCES} sentences)",
    )
    add_map_option(parser, where="in the data")
    parser.add_argument("--resume", action="store_true", help="go on with a stopped run")
    add_threads_option(parser)
    add_input_options(parser)
    return parser


def seed(value: str) -> int:
    if not value.isdecimal() or int(value) >= 2**32:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number from 0 to {2**32 - 1}")
    return int(value)


def _fit(argv: Sequence[str], program: str) -> None:
    parser = _parser(program)
    arguments = parser.parse_args(argv)
    if arguments.corpus and (arguments.dev or arguments.test):
        parser.error("--dev and --test go with --train, since a built-in corpus has its own")
    if arguments.init and (arguments.vectors or arguments.architecture):
        parser.error("--init brings its own vectors and architecture, so leave those options out")
    if arguments.tune != "auto" and not arguments.init:
        parser.error("--tune goes with --init")
    name = arguments.corpus or _name(arguments.train[0].path)
    folder = arguments.output or Path("runs", name)
    runs.check_free(folder, arguments.resume)
    init = arguments.init and find_export(arguments.init)
    job = replace(_job(arguments, name), command=f"{program} {shlex.join(argv)}")
    tune = arguments.tune
    if arguments.resume and (folder / runs.CONFIG).exists():  # it goes on as it began
        begun = runs.read_config(folder)
        job = replace(job, text_rules_version=begun["text_rules_version"])
        tune = begun["tune"] if tune == "auto" else tune

    start_tensorflow(arguments.threads)
    from train.loop.run import train

    job = starting_from(job, init, tune) if init else job
    if job.tune == "new":
        say(
            "The new labels alone learn, in one fit with no epochs. --tune all trains every weight."
        )
    try:
        metrics = train(job, folder, resume=arguments.resume)
    except KeyboardInterrupt:
        say(f"\nStopped. To go on: {job.command}{'' if arguments.resume else ' --resume'}")
        raise
    print(*report(metrics, folder), sep="\n")


def _name(path: Path) -> str:
    """`data/genes/train.tsv` and `data/genes.jsonl.gz` are both called genes."""
    stem = path.resolve().name.partition(".")[0]
    return (path.resolve().parent.name if stem.lower() == "train" else stem) or "data"


def _job(arguments: argparse.Namespace, name: str) -> Job:
    vectors = arguments.vectors or "default"
    if arguments.vectors not in (None, "none") and not (vectors := Path(vectors)).exists():
        raise OrthnerError(f"{vectors} is not a file. Give --vectors a file of vectors, or none.")
    mapping = parse_label_map(arguments.map)
    corpus = stated_labels.restricted(own_data.mapped(_corpus(arguments, name), mapping))
    own_data.check_usable(corpus)
    if not corpus.dev:
        corpus = own_data.with_dev(corpus)
        say("With no --dev, a tenth of the training documents is held out.")
    for line in (*own_data.describe(corpus), *stated_labels.advice(corpus.train)):
        say(line)
    recipe = RECIPES[arguments.recipe]
    if arguments.epochs:
        recipe = replace(recipe, epochs=arguments.epochs, min_steps=0)
    architecture = arguments.architecture or DEFAULT_ARCHITECTURE
    job = corpus_job(
        corpus, recipe, architecture=architecture, vectors=vectors, seed=arguments.seed
    )
    return stated_labels.in_parts(job)


def _corpus(arguments: argparse.Namespace, name: str) -> Corpus:
    if arguments.corpus:
        return load_corpus(name)
    splits = []
    for option in ("train", "dev", "test"):
        sources = getattr(arguments, option) or ()
        splits.append(tuple(stated_labels.read(sources, read_options(arguments, annotated=True))))
        if sources and not splits[-1]:
            path = sources[0].path
            raise OrthnerError(f"{path} holds no documents. Give --{option} annotated files.")
    return Corpus(name, *splits)


if __name__ == "__main__":
    sys.exit(main())
