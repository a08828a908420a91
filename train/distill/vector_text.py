"""Gives listed names that the text lacks a vector, by showing them where their kind stands."""

from __future__ import annotations

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from keras_orthner.documents import Document

_REACH = 40  # characters, about the vectors' window
_SHOWINGS = 8
_WORD = re.compile(r"[^\W_]+")


def names_in_context(
    names: Sequence[Document], labelled: Iterable[Document], texts: Iterable[str]
) -> Iterator[str]:
    """Pieces of the labelled text, each with a listed name in place of a mention."""
    contexts: defaultdict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for document in labelled:
        for start, end, label, mention, _ in document.entities:
            before, after = (
                document.text[max(start - _REACH, 0) : start],
                document.text[end : end + _REACH],
            )
            # One for each name, or a few common ones would give most of the contexts.
            contexts[label][mention] = (before.partition(" ")[2], after.rpartition(" ")[0])
    choices = {label: list(found.values()) for label, found in contexts.items()}
    seen = Counter(word for text in texts for word in _WORD.findall(text.lower()))
    draw = random.Random(0)
    for name in sorted(names, key=lambda name: len(name.text.split())):
        words, label = _WORD.findall(name.text.lower()), name.entities[0].label
        while label in choices and words and min(map(seen.__getitem__, words)) < _SHOWINGS:
            seen.update(words)
            yield name.text.join(draw.choice(choices[label]))
