"""Tells the text rules where passages end, since a signature takes nothing but text."""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

from keras_orthner.documents import Document

PARAGRAPH_SEPARATOR = "\u2029"


class MarkedText(NamedTuple):
    """A document's text with a paragraph separator at each passage's end.

    The separator replaces a white space. Where passages touch, it is inserted instead,
    and `inserted` lists those places, as offsets into the marked text.
    """

    text: str
    inserted: tuple[int, ...] = ()

    def original(self, offset: int) -> int:
        """The document's offset for one of the marked text."""
        return offset - bisect_left(self.inserted, offset)


def mark_passages(document: Document) -> MarkedText:
    text = document.text
    ends = sorted({passage.end for passage in document.passages if 0 < passage.end < len(text)})
    pieces: list[str] = []
    inserted: list[int] = []
    done = 0
    for end in ends:
        if text[end].isspace():
            pieces.append(text[done:end])
            done = end + 1
        elif end > done and text[end - 1].isspace():
            pieces.append(text[done : end - 1])
            done = end
        elif end > done:
            pieces.append(text[done:end])
            inserted.append(end + len(inserted))
            done = end
    return MarkedText(PARAGRAPH_SEPARATOR.join([*pieces, text[done:]]), tuple(inserted))
