"""A text cut at the edges of its mentions, for showing them in place even where they overlap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from keras_orthner.documents import Document, Entity


class Segment(NamedTuple):
    """A stretch of text, and the mentions over it from the outermost to the innermost."""

    start: int
    end: int
    entities: tuple[Entity, ...]
    needs_line_break: bool  # a passage ends here, and the text has no line break of its own


def segments(document: Document) -> Iterator[Segment]:
    opening = defaultdict(list)
    for entity in sorted(document.entities, key=lambda entity: -entity.end):
        opening[entity.start].append(entity)
    text = document.text
    line_ends = {
        end + text.startswith(" ", end)  # the space between passages must not indent the next
        for _, end, _ in document.passages
        if 0 < end < len(text) and not {"\n", "\r"}.intersection(text[end - 1 : end + 1])
    }
    edges = {0, len(text), *opening, *line_ends, *(entity.end for entity in document.entities)}
    over: tuple[Entity, ...] = ()
    for start, end in pairwise(sorted(edges)):
        over = (*(entity for entity in over if entity.end > start), *opening.get(start, ()))
        yield Segment(start, end, over, end in line_ends)
