"""`python -m train.pretrain`: builds the pretrained model again. Repeat it to resume."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from keras_orthner.commands.shell import Parser, run, say
from keras_orthner.errors import OrthnerError
from keras_orthner.exports import find_export
from train import runs
from train.environment import add_threads_option, check_can_train, start_tensorflow
from train.jobs import Job


def main(argv: Sequence[str] | None = None) -> int:
    return run(lambda: _pretrain(argv))


def _pretrain(argv: Sequence[str] | None) -> None:
    parser = Parser("python -m train.pretrain", "Build the pretrained model, or resume doing so.")
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("runs/pretrain"),
        metavar="FOLDER",
        help="holds a run for each stage (default: %(default)s)",
    )
    parser.add_argument("--vectors", type=Path, metavar="FILE", help="default: the shipped ones")
    parser.add_argument(
        "--lexicons",
        type=Path,
        metavar="FOLDER",
        help="names to swap into sentences: disease.tsv.gz, gene.tsv.gz and chemical.tsv.gz",
    )
    add_threads_option(parser)
    arguments = parser.parse_args(argv)
    check_can_train()
    if arguments.vectors and not arguments.vectors.is_file():
        raise OrthnerError(f"{arguments.vectors} is not a file. Give --vectors a file of vectors.")

    start_tensorflow(arguments.threads)
    from train.held_out import all_held_out
    from train.name_lists import read_names
    from train.pretraining import LABELS, first_stage, second_stage

    names = read_names(arguments.lexicons, LABELS) if arguments.lexicons else ()
    first, second = arguments.output / "first", arguments.output / "second"
    job = first_stage(all_held_out(), arguments.vectors or "default")
    _finish(job, first)
    _finish(second_stage(job, find_export(first), names), second)
    print(f"The model is {find_export(second)}")


def _finish(job: Job, folder: Path) -> None:
    from train.training import train

    say(f"{folder}: " + ", ".join(f"{len(p.documents):,} of {p.name}" for p in job.train))
    if runs.is_finished(folder):
        runs.check_same(folder, job.config())
    else:
        train(job, folder, resume=True)


if __name__ == "__main__":
    sys.exit(main())
