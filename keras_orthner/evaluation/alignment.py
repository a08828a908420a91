"""Pairs a document's gold and predicted mentions, each at most once, and names every outcome."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Literal, NamedTuple

from keras_orthner.documents import Document, Entity

Kind = Literal["correct", "missed", "spurious", "boundary", "label"]
ERROR_KINDS: dict[Kind, str] = {
    "missed": "a gold mention with no prediction",
    "spurious": "a prediction with no gold mention",
    "boundary": "the right label on an overlapping span",
    "label": "another label on the same or an overlapping span",
}

# Best first: overlapping mentions are paired if they agree on the key.
_PASSES: tuple[tuple[Kind, Callable[[Entity], Hashable]], ...] = (
    ("correct", lambda entity: (entity.start, entity.end, entity.label)),
    ("boundary", lambda entity: entity.label),
    ("label", lambda entity: (entity.start, entity.end)),
    ("label", lambda entity: None),
)


class Outcome(NamedTuple):
    kind: Kind
    gold: Entity | None
    predicted: Entity | None

    @property
    def mention(self) -> Entity:
        """The gold mention, or the prediction where there is none."""
        mention = self.gold or self.predicted
        assert mention is not None
        return mention


def align(gold: Document, predicted: Document) -> list[Outcome]:
    """Return outcomes in the order of the text. They do not depend on the mentions' order."""
    wanted, found = _distinct(gold), _distinct(predicted)
    outcomes = []
    for kind, key in _PASSES:
        groups: dict[Hashable, tuple[list[Entity], list[Entity]]] = defaultdict(lambda: ([], []))
        for side, entities in enumerate((wanted, found)):
            for entity in entities:
                groups[key(entity)][side].append(entity)
        for group in groups.values():
            for truth, guess in _overlapping_pairs(*group):
                outcomes.append(Outcome(kind, truth, guess))
                wanted.remove(truth)
                found.remove(guess)
    outcomes += [Outcome("missed", truth, None) for truth in wanted]
    outcomes += [Outcome("spurious", None, guess) for guess in found]
    return sorted(outcomes, key=lambda outcome: outcome.mention[:3])


def _distinct(document: Document) -> set[Entity]:
    return set({entity[:3]: entity for entity in document.entities}.values())


def _overlapping_pairs(
    gold: Iterable[Entity], predicted: Iterable[Entity]
) -> Iterator[tuple[Entity, Entity]]:
    """Taking whatever ends first, on both sides, makes as many pairs as there can be."""
    ahead = sorted(predicted, reverse=True)
    begun: list[Entity] = []
    for truth in sorted(gold, key=_by_end):
        while ahead and ahead[-1].start < truth.end:
            insort(begun, ahead.pop(), key=_by_end)
        first = bisect_right(begun, truth.start, key=lambda entity: entity.end)
        if first < len(begun):
            yield truth, begun.pop(first)


def _by_end(entity: Entity) -> tuple[int, int, str]:
    return entity.end, entity.start, entity.label
