"""Scores ids: on the gold's own mentions, and from end to end."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keras_orthner.documents import Concept, Document, Entity
from keras_orthner.scoring import Counts

_CONFUSIONS = 10


class Judged(NamedTuple):
    """A gold mention that has ids, and the concepts that it was given."""

    gold: Entity
    found: tuple[Concept, ...]
    right: bool  # the whole set of ids
    partly: bool  # at least one of them


class Confusion(NamedTuple):
    text: str
    label: str
    gold: tuple[str, ...]
    predicted: tuple[str, ...]


@dataclass(slots=True)
class Accuracy:
    mentions: int = 0
    right: int = 0
    partly: int = 0
    unlinked: int = 0

    def add(self, judged: Judged) -> None:
        self.mentions += 1
        self.right += judged.right
        self.partly += judged.partly
        self.unlinked += not judged.found

    def percent(self, count: int) -> float:
        return 100 * count / self.mentions if self.mentions else 0.0


@dataclass(frozen=True, slots=True)
class LinkScores:
    """By label. `names` has those of the ids in `confusions`, where they are known."""

    on_gold: dict[str, Accuracy]
    end_to_end: dict[str, Counts]
    confusions: list[tuple[Confusion, int]]
    names: dict[str, str]


def has_ids(documents: Sequence[Document]) -> bool:
    return any(entity.concepts for document in documents for entity in document.entities)


def judge(
    gold: Sequence[Document], linked: Sequence[Document], successors: Mapping[str, str]
) -> Iterator[Judged]:
    """`linked` are the gold documents, linked afresh. A retired id counts as its successor."""
    for truth, guess in zip(gold, linked, strict=True):
        for wanted, given in zip(truth.entities, guess.entities, strict=True):
            if ids := _ids(wanted, successors):
                found = _ids(given, successors)
                yield Judged(wanted, given.concepts, ids == found, not ids.isdisjoint(found))


def score_links(
    gold: Sequence[Document],
    linked: Sequence[Document],
    predicted: Sequence[Document],
    successors: Mapping[str, str],
) -> LinkScores:
    """`linked` have the gold's mentions, and `predicted` the system's own, with its ids."""
    on_gold: dict[str, Accuracy] = defaultdict(Accuracy)
    confusions: Counter[Confusion] = Counter()
    for judged in judge(gold, linked, successors):
        mention = judged.gold
        on_gold[mention.label].add(judged)
        if not judged.right:
            wanted = tuple(sorted(_ids(mention, successors)))
            found = tuple(sorted(concept.id for concept in judged.found))
            confusions[Confusion(mention.text, mention.label, wanted, found)] += 1
    entities = (entity for document in (*gold, *linked) for entity in document.entities)
    names = {c.id: c.name for entity in entities for c in entity.concepts if c.name}
    labels = sorted(on_gold)
    return LinkScores(
        {label: on_gold[label] for label in labels},
        {label: _end_to_end(gold, predicted, label, successors) for label in labels},
        confusions.most_common(_CONFUSIONS),
        names,
    )


def _end_to_end(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    label: str,
    successors: Mapping[str, str],
) -> Counts:
    """Mentions with ids, of which span, label and all ids must agree."""
    wanted, found = (
        {
            (number, entity.start, entity.end, ids)
            for number, document in enumerate(side)
            for entity in document.entities
            if entity.label == label and (ids := _ids(entity, successors))
        }
        for side in (gold, predicted)
    )
    return Counts(len(wanted & found), len(found - wanted), len(wanted - found))


def _ids(entity: Entity, successors: Mapping[str, str]) -> frozenset[str]:
    """tmVar's descriptions of variants, such as `p|SUB|R|175|H`, are in no vocabulary."""
    ids = (concept.id for concept in entity.concepts)
    return frozenset(successors.get(id, id) for id in ids if "|" not in id)
