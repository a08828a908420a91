"""CPU time and peak memory of `orthner convert` as the number of abstracts grows.

    python benchmarks/convert.py [--sizes 30000 300000] [--pairs pubmed-xml:jsonl ...]

The abstracts are made up: about 1,500 characters and, where the format holds them, 10 mentions.
The PubMed records have none of the authors and references that make real ones slower to parse.
"""

from __future__ import annotations

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from keras_orthner import Document, Entity, Passage
from keras_orthner.formats import write_documents
from keras_orthner.formats.files import write_text

WORDS = ("patients", "with", "gout", "had", "raised", "levels", "of", "IL-6", "and", "p53", "in")


def abstracts(count: int) -> Iterator[Document]:
    chance = random.Random(0)
    bodies = [" ".join(chance.choices(WORDS, k=290)) + " TNF-α." for _ in range(100)]
    for number in range(count):
        title = f"Study {number} of gout."
        text = f"{title} {bodies[number % len(bodies)]}"
        starts = sorted({text.index("gout", place) for place in range(0, 1000, 100)})
        yield Document(
            str(number),
            text,
            tuple(Entity(start, start + 4, "Disease", "gout") for start in starts),
            (Passage(0, len(title), "title"), Passage(len(title) + 1, len(text), "abstract")),
        )


def pubmed_xml(documents: Iterator[Document]) -> Iterator[str]:
    yield "<PubmedArticleSet>\n"
    for document in documents:
        title, abstract = (document.text[start:end] for start, end, _ in document.passages)
        yield (
            f"<PubmedArticle><MedlineCitation><PMID>{document.id}</PMID><Article>"
            "<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>"
            f"<ArticleTitle>{title}</ArticleTitle>"
            f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>"
            "</Article></MedlineCitation></PubmedArticle>\n"
        )
    yield "</PubmedArticleSet>\n"


def measure(source: str, target: str, count: int) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        given, output = Path(folder, "in"), Path(folder, "out")
        if source == "pubmed-xml":
            write_text(given, pubmed_xml(abstracts(count)))
        else:
            write_documents(abstracts(count), given, format=source)
        command = ["convert", str(given), "--to", target, "--output", str(output)]
        with subprocess.Popen([sys.executable, "-m", "keras_orthner", *command]) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"The conversion from {source} to {target} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure `orthner convert`.")
    parser.add_argument("--sizes", nargs="+", type=int, default=[30_000, 300_000])
    parser.add_argument(
        "--pairs", nargs="+", default=["pubmed-xml:jsonl", "jsonl:pubtator"], metavar="FROM:TO"
    )
    arguments = parser.parse_args()
    print("| From | To | Abstracts | CPU seconds | Peak MB |\n|---|---|---:|---:|---:|")
    for pair in arguments.pairs:
        source, _, target = pair.partition(":")
        for count in arguments.sizes:
            seconds, peak = measure(source, target, count)
            print(f"| {source} | {target} | {count:,} | {seconds:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
