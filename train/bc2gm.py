"""BioCreative II Gene Mention: its file format, its alternative spans and its scoring rule."""

from __future__ import annotations

import gzip
from collections import defaultdict
from collections.abc import Iterable, Mapping

from keras_orthner.documents import Document, Entity
from keras_orthner.scoring import Counts
from train.data.downloads import fetch, pinned_file

_URL = (
    "https://raw.githubusercontent.com/spyysalo/bc2gm-corpus/"
    "018161681145daf751af037cb890f3a54f62a74d/original-data"
)


def read_sentences(part: str, mentions: str = "GENE.eval") -> list[Document]:
    """Read the published part "train" or "test".

    A sentence is `ID text`. A mention is `ID|first last|text`, where `first` and `last` are
    the places of its first and last character among those that are not spaces.
    """
    places: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for line in _lines(f"{part}/{mentions}"):
        identifier, offsets, _ = line.split("|", 2)  # the text column is sometimes wrong
        first, last = offsets.split()
        places[identifier].add((int(first), int(last)))
    documents = []
    for line in _lines(f"{part}/{part}.in"):
        identifier, text = line.split(" ", 1)
        visible = [index for index, character in enumerate(text) if not character.isspace()]
        spans = sorted((visible[first], visible[last] + 1) for first, last in places[identifier])
        entities = tuple(Entity(start, end, "Gene", text[start:end]) for start, end in spans)
        documents.append(Document(identifier, text, entities))
    return documents


def load_alternatives() -> dict[str, tuple[Entity, ...]]:
    """The spans of ALTGENE.eval, by the id of each sentence in all three splits."""
    return {
        document.id: document.entities
        for part in ("train", "test")
        for document in read_sentences(part, "ALTGENE.eval")
    }


def score_with_alternatives(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    alternatives: Mapping[str, Iterable[Entity]],
) -> Counts:
    """Count by BioCreative's rule, in documents paired in order. Labels are not compared.

    A gold mention is found if its span was predicted, or an alternative that overlaps it.
    A prediction is false if it is neither a gold span nor an alternative.
    """
    counts = Counts()
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = _edges(truth.entities), _edges(guess.entities)
        accepted = found & _edges(alternatives.get(truth.id, ()))
        hits = sum(
            (start, end) in found or any(left < end and start < right for left, right in accepted)
            for start, end in wanted
        )
        counts += Counts(hits, len(found - wanted - accepted), len(wanted) - hits)
    return counts


def _edges(entities: Iterable[Entity]) -> set[tuple[int, int]]:
    return {(entity.start, entity.end) for entity in entities}


def _lines(name: str) -> list[str]:
    path = fetch(pinned_file(f"bc2gm/{name}", f"{_URL}/{name}"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return file.read().splitlines()
