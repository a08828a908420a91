"""Puts a list's matches among the model's mentions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from keras_orthner.documents import Entity

if TYPE_CHECKING:
    from keras_orthner.terms.matcher import Match

SCORE = 1.0


def overrule(
    entities: Iterable[Entity], matches: Sequence[Match], text: str, labels: Collection[str] | None
) -> tuple[Entity, ...]:
    """A match removes what it overlaps even if its label is not wanted: `labels` only filter."""
    ends = [end for _, end, _ in matches]
    starts = [*(start for start, _, _ in matches), len(text)]
    kept = [entity for entity in entities if starts[bisect_right(ends, entity[0])] >= entity[1]]
    for start, end, meanings in matches:
        for label, concepts in meanings:
            if labels is None or label in labels:
                # Quicker than `Entity(...)`, and a long list matches every few tokens.
                entity = tuple.__new__(Entity, (start, end, label, text[start:end], SCORE))
                if concepts:
                    entity.__dict__["concepts"] = concepts
                kept.append(entity)
    return tuple(sorted(kept, key=itemgetter(0, 1)))
