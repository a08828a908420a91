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
    ends_passage: bool


def segments(document: Document) -> Iterator[Segment]:
    opening = defaultdict(list)
    for entity in sorted(document.entities, key=lambda entity: -entity.end):
        opening[entity.start].append(entity)
    size = len(document.text)
    passage_ends = {passage.end for passage in document.passages} - {size}
    edges = {0, size, *opening, *passage_ends, *(entity.end for entity in document.entities)}
    over: tuple[Entity, ...] = ()
    for start, end in pairwise(sorted(edges)):
        over = (*(entity for entity in over if entity.end > start), *opening.get(start, ()))
        yield Segment(start, end, over, end in passage_ends)
