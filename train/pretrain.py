"""`python -m train.pretrain`: builds the pretrained model again. Repeat it to resume."""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from keras_orthner.commands.shell import Parser, positive, run, say
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import read_documents
from keras_orthner.formats.files import whole_file
from keras_orthner.stored import find_export
from train import runs
from train.corpora import CORPUS_NAMES
from train.distill import name_lists, plain_sentences
from train.distill.sources import Sources, read_sources
from train.distill.stages import broad_stage, final_stage
from train.distill.vector_text import names_in_context
from train.environment import (
    add_threads_option,
    load_tagger,
    start_tensorflow,
    tagging_threads,
)
from train.jobs import DEFAULT_SEED, Job

_VECTORS: dict[str, Any] = {"size": 100, "epochs": 3, "min_count": 4, "quick": True}


def main(argv: Sequence[str] | None = None) -> int:
    return run(lambda: _pretrain(_parser().parse_args(argv)))


def _parser() -> Parser:
    parser = Parser("python -m train.pretrain", "Build the pretrained model, or resume doing so.")
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("runs/pretrain"),
        metavar="FOLDER",
        help="holds the vectors, and a run for each stage (default: %(default)s)",
    )
    parser.add_argument(
        "--corpora",
        nargs="+",
        choices=CORPUS_NAMES,
        default=["biored", "ncbi", "bc5cdr"],
        metavar="NAME",
        help="built-in corpora; the first sets the convention (default: biored ncbi bc5cdr)",
    )
    for option, meaning in (
        ("--more-corpora", "further corpora that people labelled"),
        ("--silver", "abstracts that PubTator's models labelled"),
        ("--vocabularies", "tables of ids and names, to swap names into sentences"),
        ("--lexicons", "brand.tsv.gz; and disease, gene and chemical.tsv.gz, if no --vocabularies"),
    ):
        parser.add_argument(option, type=Path, metavar="FOLDER", help=meaning)
    files: dict[str, Any] = {"type": Path, "nargs": "+", "default": (), "metavar": "FILE"}
    parser.add_argument("--text", **files, help="unlabelled text, one abstract a line")
    parser.add_argument(
        "--held-out", **files, help="documents whose sentences are to train nothing"
    )
    parser.add_argument(
        "--reserved", type=Path, metavar="FILE", help="PMIDs that are to train nothing"
    )
    parser.add_argument(
        "--vectors",
        type=Path,
        metavar="FILE",
        help="default: trained on all the text; with no --text, the shipped ones",
    )
    parser.add_argument("--epochs", type=positive, metavar="N", help="of each stage, for a trial")
    add_threads_option(parser)
    return parser


def _pretrain(arguments: argparse.Namespace) -> None:
    if arguments.vectors and not arguments.vectors.is_file():
        raise OrthnerError(f"{arguments.vectors} is not a file. Give --vectors a file of vectors.")
    reserved = arguments.reserved.read_text("utf-8-sig").split() if arguments.reserved else ()
    held_out = read_documents(arguments.held_out) if arguments.held_out else ()
    lines = read_documents(arguments.text, format="lines") if arguments.text else ()
    names = _names(arguments)
    sources = read_sources(
        arguments.corpora, arguments.more_corpora, arguments.silver, set(reserved), held_out
    )
    texts = [line.text for line in sources.held_out.others(lines)]

    start_tensorflow(arguments.threads)
    vectors = arguments.vectors or _vectors(arguments.output / "vectors.bin", sources, texts, names)
    job = broad_stage(sources, names, vectors)
    broad = _finish(job, arguments.output / "broad", arguments.epochs)
    with load_tagger(broad) as teacher:
        sentences = plain_sentences.personal_sentences(texts, sources.held_out)
        job = final_stage(job, broad, teacher, sentences, sources.held_out)
    print(f"The model is {_finish(job, arguments.output / 'final', arguments.epochs)}")


def _names(arguments: argparse.Namespace) -> list[Document]:
    names = [*name_lists.vocabulary_names(arguments.vocabularies)] if arguments.vocabularies else []
    if arguments.lexicons:
        names += name_lists.lexicon_names(arguments.lexicons, only_brands=bool(names))
    return name_lists.as_mentions(names)


def _vectors(
    path: Path, sources: Sources, texts: Sequence[str], names: Sequence[Document]
) -> Path | Literal["default"]:
    from train.embeddings.skip_gram import train_vectors, write_vectors

    if not texts:
        return "default"
    if not path.exists():
        lines = [*sources.texts, *texts]
        labelled = [d for part in sources.gold + sources.silver for d in part.documents]
        lines += list(names_in_context(names, labelled, lines))
        random.Random(DEFAULT_SEED).shuffle(lines)
        with whole_file(path) as file:
            vectors = train_vectors(lines, threads=tagging_threads(), seed=DEFAULT_SEED, **_VECTORS)
            write_vectors(vectors, file, path.name)
    return path


def _finish(job: Job, folder: Path, epochs: int | None) -> Path:
    from train.loop.run import train

    job = replace(job, recipe=replace(job.recipe, epochs=epochs or job.recipe.epochs))
    say(f"{folder}: " + ", ".join(f"{len(p.documents):,} of {p.name}" for p in job.train))
    if runs.is_finished(folder):
        runs.check_same(folder, job.config())
    else:
        train(job, folder, resume=True)
    return find_export(folder)


if __name__ == "__main__":
    sys.exit(main())
