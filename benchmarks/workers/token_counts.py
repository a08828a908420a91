"""Counts tokens with our tokeniser, so that every system is credited with the same work."""

from __future__ import annotations

from benchmarks.workers.protocol import answer
from keras_orthner.formats import read_documents
from keras_orthner.inference.text.cutting import cut


def measure(paths: list[str]) -> dict[str, list[list[int]]]:
    """The tokens of each document, for each file."""
    files = ((document.text for document in read_documents([path])) for path in paths)
    return {"tokens": [[len(text.start) for text in cut(texts)] for texts in files]}


if __name__ == "__main__":
    answer(measure)
