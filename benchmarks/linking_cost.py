"""What `--link` adds to `orthner tag`, as whole commands, in alternating rounds."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import Usage, run_module
from keras_orthner.commands.shell import say
from keras_orthner.formats.files import write_text
from keras_orthner.linking.store import find_tables, named_folder

_TEXT = "In mice, cisplatin slowed Brca1-deficient ovarian tumours, as it did HeLa cells."
_STARTS_A_ROUND = 3


def report(texts: Sequence[str], rounds: int) -> str:
    say("Warming up. A vocabulary that has no index yet is indexed now.")
    run_module("keras_orthner", "tag", "--text", _TEXT, "--link")
    starts = _compare(["--text", _TEXT], rounds * _STARTS_A_ROUND)
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "abstracts.txt"), Path(folder, "tagged.jsonl")
        write_text(source, (f"{text}\n" for text in texts))
        runs = _compare([source, "--from", "lines", "--output", output], rounds)
    rows = [
        f"Vocabularies: {', '.join(find_tables(named_folder())) or 'none'}. Medians of {rounds}.\n",
        "| | `orthner tag` | with `--link` | Added |",
        "|---|--:|--:|--:|",
    ]
    many = f"{len(texts):,} abstracts"
    for title, usages in (("One sentence", starts), (many, runs)):
        plain, linked = (median(usage.seconds for usage in side) for side in usages)
        added = f"{linked - plain:.2f} ({linked / plain - 1:.0%})"
        rows.append(f"| {title}, seconds | {plain:.2f} | {linked:.2f} | {added} |")
        plain, linked = (median(usage.peak_mb for usage in side) for side in usages)
        rows.append(f"| {title}, peak MB | {plain:.0f} | {linked:.0f} | {linked - plain:.0f} |")
    return "\n".join(rows)


def _compare(arguments: Sequence[object], rounds: int) -> tuple[list[Usage], list[Usage]]:
    plain, linked = [], []
    for _ in range(rounds):
        plain.append(run_module("keras_orthner", "tag", *arguments))
        linked.append(run_module("keras_orthner", "tag", *arguments, "--link"))
    return plain, linked
