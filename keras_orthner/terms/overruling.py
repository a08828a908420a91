"""Puts a list's matches among the model's mentions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from keras_orthner.documents import Concept, Entity

SCORE = 1.0
# Labels, each with its mentions' attributes. A long list matches every few tokens, and objects
# made for each match would keep the garbage collector busy. So a name's mentions share these.
Meanings = tuple[tuple[str, dict[str, tuple[Concept, ...]]], ...]
_set_attributes = vars(Entity)["__dict__"].__set__


class Matches(NamedTuple):
    """Those of one text, in order."""

    starts: Sequence[int] = ()
    ends: Sequence[int] = ()
    meanings: Sequence[Meanings] = ()


def overrule(
    entities: Iterable[Entity], matches: Matches, text: str, labels: Collection[str] | None
) -> tuple[Entity, ...]:
    """A match removes what it overlaps even if its label is not wanted: `labels` only filter."""
    starts, ends = [*matches.starts, len(text)], matches.ends
    kept = [entity for entity in entities if starts[bisect_right(ends, entity[0])] >= entity[1]]
    for start, end, meanings in zip(*matches, strict=True):
        for label, attributes in meanings:
            if labels is None or label in labels:
                entity = tuple.__new__(Entity, (start, end, label, text[start:end], SCORE))
                _set_attributes(entity, attributes)
                kept.append(entity)
    kept.sort(key=itemgetter(0))  # stable, and no match begins where a kept mention does
    return tuple(kept)
