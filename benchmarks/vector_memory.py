"""`python -m benchmarks.vector_memory`: reading a word2vec file as large as the paper's."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.processes import ask
from keras_orthner.commands.shell import Parser, positive, run
from train.reproduction.markdown import table

_SIZE = 200
_CORPUS_WORDS = 20_000  # wanted from all over the file, as a corpus's rare words are
_HEADINGS = ("File, MB", "Words", "Words kept", "Seconds", "Peak MB", "Of which imports")


def write_vectors(path: Path, words: int) -> None:
    vectors = np.random.default_rng(0).normal(size=(1000, _SIZE)).astype("<f4")
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (words, _SIZE))
        for word in range(words):
            file.write(b"word%d %b\n" % (word, vectors[word % len(vectors)].tobytes()))


def _main() -> None:
    parser = Parser("python -m benchmarks.vector_memory", "Make a file in TMPDIR, and read it.")
    parser.add_argument(
        "--words", type=positive, default=5_400_000, metavar="N", help="default: 4.4 GB of them"
    )
    words = parser.parse_args().words
    wanted = [f"word{word}" for word in range(0, words, max(1, words // _CORPUS_WORDS))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vectors.bin")
        write_vectors(path, words)
        figures = ask("vector_reading", path=path, wanted=wanted)
        measured = (figures[key] for key in ("kept", "seconds", "peak_mb", "imports_mb"))
        row = [f"{value:,.0f}" for value in (path.stat().st_size / 1e6, words, *measured)]
    print(table(_HEADINGS, [row]))


if __name__ == "__main__":
    sys.exit(run(_main))
