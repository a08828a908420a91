"""Plain text: a file, or a line, per document."""

from __future__ import annotations

from collections.abc import Iterator

from keras_orthner.documents import Document
from keras_orthner.formats.source import Reading


def read_whole(reading: Reading) -> Iterator[Document]:
    yield Document(reading.source.name, reading.text())


def read_lines(reading: Reading) -> Iterator[Document]:
    """Blank lines give no document. An id ends with its line's number."""
    for number, line in reading.lines():
        if line.strip():
            yield Document(reading.numbered(number), line)
