"""`python -m benchmarks.new_label`: how well `--init pretrained` learns a label from few sentences.

Every training sentence has a mention, as when a user collects examples. A mention is right if it
overlaps a gold one.
"""

from __future__ import annotations

import random
import subprocess
import sys
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from tabulate import tabulate

from keras_orthner import Document, Tagger
from keras_orthner.commands.shell import Parser, positive, run
from keras_orthner.formats import read_documents, write_documents
from keras_orthner.scoring import score
from train.corpora import Corpus, load_corpus, load_extra_corpus


def corpora(chia: Path) -> dict[str, Corpus]:
    """By the label to learn. Chia is split by trial: six, two and two in ten."""
    splits: list[list[Document]] = [[], [], []]
    for document in read_documents([chia]):
        tenth = zlib.crc32(document.id.split("_")[0].encode()) % 10
        splits[max(tenth // 2 - 2, 0)].append(document)
    return {
        "Cellular_component": load_extra_corpus("BioNLP13PC"),
        "Procedure": Corpus("chia", *map(tuple, splits)),
    }


def examples(corpus: Corpus, label: str, count: int, seed: int) -> list[Document]:
    """Each document of both corpora is one sentence."""
    own = (
        replace(d, entities=tuple(e for e in d.entities if e.label == label)) for d in corpus.train
    )
    return random.Random(seed).sample([d for d in own if d.entities], count)


def overlap_scores(gold: Sequence[Document], tagger: Tagger, label: str) -> tuple[float, float]:
    """Precision and recall, in percent."""
    right: list[bool] = []
    found: list[bool] = []
    for truth, guess in zip(gold, tagger.stream(gold, labels=[label]), strict=True):
        wanted = [entity for entity in truth.entities if entity.label == label]
        touch = [[a.start < b.end and b.start < a.end for b in wanted] for a in guess.entities]
        right += map(any, touch)
        found += (any(row[column] for row in touch) for column in range(len(wanted)))
    return 100 * mean(right or [0]), 100 * mean(found)


def _measure(argv: Sequence[str] | None) -> None:
    parser = Parser("python -m benchmarks.new_label", "Learn a new label from few sentences.")
    parser.add_argument("chia", type=Path, help="the Chia corpus, as PubTator")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--sentences", type=positive, default=40)
    parser.add_argument("--seeds", type=positive, default=3)
    arguments = parser.parse_args(argv)
    biored, old = load_corpus("biored").dev, Tagger.load()
    before, rows = score(biored, old.tag(biored)).f1, []
    for label, corpus in corpora(arguments.chia).items():
        for seed in range(1, arguments.seeds + 1):
            with TemporaryDirectory() as folder:
                data, output = Path(folder, "train.jsonl"), Path(folder, "run")
                write_documents(examples(corpus, label, arguments.sentences, seed), data)
                command = [sys.executable, "-m", "train.fit", "--init", "pretrained"]
                started = time.perf_counter()
                subprocess.run([*command, "--train", data, "--output", output], check=True)
                seconds = time.perf_counter() - started
                with Tagger.load(output) as new:
                    scores = overlap_scores(getattr(corpus, arguments.split), new, label)
                    lost = before - score(biored, new.tag(biored, labels=old.labels)).f1
            rows.append([label, seed, *scores, lost, seconds])
    headers = ["Label", "Seed", "Precision", "Recall", "BioRED dev F1 lost", "Seconds"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))


if __name__ == "__main__":
    sys.exit(run(lambda: _measure(None)))
