"""Brings other sources' labels to one corpus's convention, where that corpus shows it clearly."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from keras_orthner.documents import Document, Entity
from train.data.examples import UNSURE
from train.jobs import Part

_WORD = re.compile(r"\w+")
_ANIMALS = re.compile(r"\s+(mice|rats)\b")
_ENOUGH = 4  # documents
_CLEAR, _MOSTLY = 0.9, 0.6


class Convention:
    """Which words a corpus nearly always labels, as `patients`, or leaves alone, as `people`."""

    def __init__(self, documents: Iterable[Document]) -> None:
        votes: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        for document in documents:
            labelled = {(_key(e.text), e.label) for e in document.entities}
            for word, label in labelled | {(_key(m[0]), None) for m in _free_words(document)}:
                votes[word][label] += 1
        self._ordinary = {
            w for w, counts in votes.items() if counts[None] > _MOSTLY * counts.total() + 1
        }
        self._verdicts = {
            word: label
            for word, counts in votes.items()
            for label, count in counts.most_common(1)
            if count >= max(_ENOUGH, _CLEAR * counts.total())
        }

    def is_ordinary(self, word: str) -> bool:
        """Whether it is mostly no name, whatever a list says, as `arms` and `strain`."""
        return _key(word) in self._ordinary

    def applied(self, part: Part) -> Part:
        return replace(part, documents=[self._applied(d, part.labels) for d in part.documents])

    def _applied(self, document: Document, labels: Collection[str]) -> Document:
        kept = (
            e if self._verdicts.get(_key(e.text), e.label) == e.label else e._replace(label=UNSURE)
            for e in document.entities
        )
        missed = (
            Entity(*word.span(), UNSURE, word[0])
            for word in _free_words(document)
            if self._verdicts.get(_key(word[0])) in labels
        )
        return replace(document, entities=(*kept, *missed))


def unsure_unless(part: Part, names: Collection[str]) -> Part:
    """For a source whose labels are wider than ours: keep those of the names, in lower case."""

    def narrowed(document: Document) -> Document:
        entities = (
            e if e.text.lower() in names else e._replace(label=UNSURE) for e in document.entities
        )
        return replace(document, entities=tuple(entities))

    return replace(part, documents=list(map(narrowed, part.documents)))


def without_strains(part: Part) -> Part:
    """Sources take a strain, as in `C57BL/6 mice`, for a cell line. It is none, anywhere."""
    mentions = [(d, e) for d in part.documents for e in d.entities if e.label == "CellLine"]
    uses = Counter(e.text for _, e in mentions)
    of_animals = Counter(e.text for d, e in mentions if _ANIMALS.match(d.text, e.end))
    strains = {("CellLine", name) for name, count in of_animals.items() if 5 * count >= uses[name]}

    def kept(document: Document) -> Document:
        return replace(
            document, entities=tuple(e for e in document.entities if e[2:4] not in strains)
        )

    return replace(part, documents=list(map(kept, part.documents)))


def _key(word: str) -> str:
    """Case matters in a symbol: WAS is not was."""
    return word.lower() if len(word) > 3 and word.istitle() else word


def _free_words(document: Document) -> Iterator[re.Match[str]]:
    taken = {at for entity in document.entities for at in range(entity.start, entity.end)}
    words = _WORD.finditer(document.text)
    return (word for word in words if word.start() not in taken and word.end() - 1 not in taken)
