"""`python -m train.pretrain`: builds the pretrained model again. Repeat it to resume."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from keras_orthner.commands.shell import Parser, run, say
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import read_documents
from keras_orthner.stored import find_export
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
    parser.add_argument(
        "--text",
        type=Path,
        nargs="+",
        default=(),
        metavar="FILE",
        help="unlabelled text, one abstract a line, for the teachers to label",
    )
    add_threads_option(parser)
    arguments = parser.parse_args(argv)
    check_can_train()
    if arguments.vectors and not arguments.vectors.is_file():
        raise OrthnerError(f"{arguments.vectors} is not a file. Give --vectors a file of vectors.")
    texts = list(read_documents(arguments.text, format="lines")) if arguments.text else []

    start_tensorflow(arguments.threads)
    from train.data.held_out import all_held_out
    from train.data.name_lists import read_names
    from train.distill.stages import LABELS, first_stage, gene_stage, second_stage, student_stage

    names = read_names(arguments.lexicons, LABELS) if arguments.lexicons else ()
    output, held_out = arguments.output, all_held_out()
    job = first_stage(held_out, arguments.vectors or "default")
    first = _finish(job, output / "first")
    teachers = [
        _finish(second_stage(job, first, names), output / "second"),
        _finish(gene_stage(job), output / "genes"),
    ]
    student = student_stage(job, teachers, held_out.others(texts), names, output / "narrowed")
    print(f"The model is {_finish(student, output / 'student')}")


def _finish(job: Job, folder: Path) -> Path:
    from train.loop.run import train

    say(f"{folder}: " + ", ".join(f"{len(p.documents):,} of {p.name}" for p in job.train))
    if runs.is_finished(folder):
        runs.check_same(folder, job.config())
    else:
        train(job, folder, resume=True)
    return find_export(folder)


if __name__ == "__main__":
    sys.exit(main())
