"""Short sentences about people, which abstracts lack, labelled by a model."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from keras_orthner.documents import Document, Entity
from keras_orthner.tagger import Tagger
from train.data.examples import UNSURE
from train.data.held_out import HeldOut, sentences_of
from train.jobs import Part

_PERSONAL = re.compile(r"\b([Yy]our?|[Ss]he|[Hh]e|[Hh]er|[Hh]is|[Mm]y|[Pp]eople|child)\b")
_WORD = re.compile(r"[^\W\d]+")
_LONGEST = 130  # characters
_MOST = 14_000
_SURE = 0.7


def personal_sentences(texts: Iterable[str], held_out: HeldOut) -> list[str]:
    sentences = sentences_of(filter(_PERSONAL.search, texts))
    short = {s for s in sentences if len(s) <= _LONGEST and _PERSONAL.search(s)}
    usable = sorted(sentence for sentence in short if not held_out.occurs_in(sentence))
    return random.Random(0).sample(usable, min(len(usable), _MOST))


def labelled(sentences: Sequence[str], teacher: Tagger, names: Iterable[Document]) -> Part:
    """A mention that the teacher doubts, and a listed name that it missed, are left open."""
    listed = {n.text.lower() for n in names if n.entities[0].label in ("Disease", "Chemical")}

    def cautious(document: Document) -> Document:
        found = (
            e if (e.score or 0) >= _SURE else e._replace(label=UNSURE) for e in document.entities
        )
        words = (word for word in _WORD.finditer(document.text) if word[0].lower() in listed)
        return replace(
            document, entities=(*found, *(Entity(*w.span(), UNSURE, w[0]) for w in words))
        )

    documents = list(map(cautious, teacher.stream(sentences)))
    return Part("plain sentences", documents, frozenset(teacher.labels), model_labelled=True)
