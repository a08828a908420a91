"""The resumable runner: each input to its own output in a folder, on any engine."""

from __future__ import annotations

import argparse
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from keras_orthner.bulk.job import Bundle, Engine, Job, Outcome, Task
from keras_orthner.bulk.plan import bundle, plan_tasks
from keras_orthner.bulk.receipts import discard_output, finished_outcome, remove_receipt
from keras_orthner.bulk.record import agenda, claim_folder
from keras_orthner.commands.options import load_terms, read_options, say_notes, table_extras
from keras_orthner.commands.progress import Progress
from keras_orthner.commands.shell import Incomplete, say
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.files import remove_drafts
from keras_orthner.formats.page import counted
from keras_orthner.formats.registry import output_format
from keras_orthner.formats.source import Notes


def wants_folder(arguments: argparse.Namespace) -> bool:
    """Whether --output names a folder for an output per input, and not the one output."""
    output: Path | None = arguments.output
    if output is None or arguments.text is not None or arguments.output_format == "brat":
        return False
    if arguments.output_has_slash or output.exists():
        return arguments.output_has_slash or output.is_dir()
    return not output.suffix and any(Path(path).is_dir() for path in arguments.paths)


def run_into_folder(arguments: argparse.Namespace, engine: Engine) -> None:
    """Tag the inputs that are not finished, and report on all of them."""
    job, notes = _job(arguments), Notes()
    tasks = plan_tasks(arguments.paths, job, notes)
    with claim_folder(job, engine.model_digest()):
        outcomes = {t.name: found for t in tasks if (found := finished_outcome(job.folder, t))}
        earlier = len(outcomes)
        for outcome in outcomes.values():
            for fault in _faults(outcome):
                say(fault)
        waiting = {task.name: task for task in tasks if task.name not in outcomes}
        progress = Progress(len(waiting), sum(task.size for task in waiting.values()))
        with closing(progress), _swept(job, tasks), agenda(job.folder, waiting) as names:
            bundles = bundle([task for task in tasks if task.name in names])
            outcomes.update(_run(engine, job, bundles, waiting, progress))
    _report(outcomes.values(), earlier, progress.documents_per_second, notes)
    if any(map(_faults, outcomes.values())):
        raise Incomplete


def _report(outcomes: Collection[Outcome], earlier: int, speed: float, notes: Notes) -> None:
    for outcome in outcomes:
        notes.update(outcome.notes)
    say_notes(notes)
    failed = sum(outcome.failure is not None for outcome in outcomes)
    tagged = len(outcomes) - earlier - failed
    say(f"Files: {tagged:,} tagged, {earlier:,} finished earlier, {failed:,} failed.")
    documents = sum(outcome.documents for outcome in outcomes)
    mentions = counted(sum(outcome.mentions for outcome in outcomes), "mention")
    left_out = sum(len(outcome.left_out) for outcome in outcomes)
    say(f"Documents: {documents:,} with {mentions}, {left_out:,} left out.")
    if speed:
        say(f"Speed: {speed:,.0f} documents a second.")


def _job(arguments: argparse.Namespace) -> Job:
    format = arguments.output_format or "jsonl"
    if format in ("brat", "highlight"):
        raise OrthnerError(f"{format} cannot be written as a file per input. Give another --to.")
    terms = load_terms(arguments, has_input=bool(arguments.paths))
    extras = table_extras(arguments, terms)
    output_format(format, None, extras=extras)  # refuses columns that it cannot have
    linking = None
    if arguments.link:
        from keras_orthner.linking.link_setup import LinkSetup

        linking = LinkSetup.checked(arguments.vocabularies, say)
    return Job(
        Path(os.path.realpath(arguments.output)),
        format,
        read_options(arguments),
        arguments.min_score,
        tuple(arguments.labels or ()),
        linking,
        terms,
        extras,
    )


def _run(
    engine: Engine,
    job: Job,
    bundles: Sequence[Bundle],
    waiting: Mapping[str, Task],
    progress: Progress,
) -> Iterator[tuple[str, Outcome]]:
    if not waiting:
        return
    for name in waiting:  # or the new output might pass for that of the old input
        remove_receipt(job.folder, name)
    needed = [tasks for tasks in bundles if any(task.name in waiting for task in tasks)]
    with closing(engine.run(job, needed)) as outcomes:
        for outcome in (outcome for outcome in outcomes if outcome.name in waiting):
            if outcome.failure:
                discard_output(job.folder, outcome.name)
            for fault in _faults(outcome):
                progress.say(fault)
            progress.advance(waiting[outcome.name].size, outcome.documents)
            yield outcome.name, outcome


def _faults(outcome: Outcome) -> list[str]:
    faults = [f"left out: {message}" for message in outcome.left_out]
    if outcome.failure:
        faults.append(f"failed: {outcome.failure}")
    return [fault.replace("\n", " ") for fault in faults]


@contextmanager
def _swept(job: Job, tasks: Sequence[Task]) -> Iterator[None]:
    """Remove the drafts of a killed run first, and those of killed workers afterwards."""
    folders = {(job.folder / task.name).parent for task in tasks}
    for folder in folders:
        remove_drafts(folder)
    try:
        yield
    finally:
        for folder in folders:
            remove_drafts(folder)
