"""Labelled abstracts, changed to show what recent ones have and the corpora lack."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from keras_orthner.documents import Document, Entity

_TAGS = ("i", "i", "b", "sup", "sub")  # which PubMed's exports leave in the text
_MARKED = 0.06  # the share of mentions that get tags
_WORD = re.compile(r"(?<= )[a-z]{3,}(?= )")


def reworded(documents: Iterable[Document], codes: Sequence[str]) -> Iterator[Document]:
    """The commonest chemical gives way to a compound's code, and some words get HTML tags."""
    draw = random.Random(0)
    for document in documents:
        names = Counter(e.text for e in document.entities if e.label == "Chemical")
        if not (names and codes):
            continue
        compound, code = names.most_common(1)[0][0], draw.choice(codes)
        text, entities, done = "", [], 0
        for entity in sorted(document.entities, key=lambda entity: entity[:2]):
            if entity.start < done:
                continue
            name = code if entity[2:4] == ("Chemical", compound) else entity.text
            before, after = _tags(draw, _MARKED)
            text += _marked(document.text[done : entity.start], draw) + before
            entities.append(Entity(len(text), len(text + name), entity.label, name))
            text, done = text + name + after, entity.end
        yield Document(document.id, text + document.text[done:], tuple(entities))


def _marked(text: str, draw: random.Random) -> str:
    """Other words get tags too, so that a tag is no sign of a mention."""
    return _WORD.sub(lambda word: word[0].join(_tags(draw, _MARKED / 6)), text)


def _tags(draw: random.Random, share: float) -> tuple[str, str]:
    tag = draw.choice(_TAGS)
    return (f"<{tag}>", f"</{tag}>") if draw.random() < share else ("", "")
