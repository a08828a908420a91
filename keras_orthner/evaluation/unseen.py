"""Recall on names that training never showed, which a tagger cannot have memorised."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from keras_orthner.documents import Document, Entity
from keras_orthner.scoring import score


def keep_unseen(gold: Iterable[Document], training: Iterable[Document]) -> list[Document]:
    """Keep the mentions whose text is no training mention's, of any label.

    Case and spaces are ignored, so tokenised and raw corpora compare alike.
    Only recall means anything against the result.
    """
    seen = {_name(entity) for document in training for entity in document.entities}
    return [
        replace(document, entities=tuple(e for e in document.entities if _name(e) not in seen))
        for document in gold
    ]


def unseen_recall(
    gold: Iterable[Document], predicted: Iterable[Document], training: Iterable[Document]
) -> float | None:
    """Exact recall in percent on the mentions of `keep_unseen`; None if there are none."""
    counts = score(keep_unseen(gold, training), predicted)
    return counts.recall if counts.gold else None


def _name(entity: Entity) -> str:
    return "".join(entity.text.casefold().split())
