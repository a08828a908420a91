"""Recognises development and test text, so that it can be kept out of what is trained on."""

from __future__ import annotations

import re
from collections.abc import Iterable

from keras_orthner.documents import Document
from keras_orthner.inference.text.cutting import cut
from keras_orthner.passages import mark_passages
from train.corpora import CORPUS_NAMES, EXTRA_CORPUS_NAMES, load_corpus, load_extra_corpus

# A held-out sentence is recognised by this many characters of its start, anywhere in a text.
# A shorter one could be there by chance, so it counts only as the whole text.
_LENGTH = 60
_STRIDE = 10
_PROBE = _LENGTH - _STRIDE


class HeldOut:
    """Compares letters and digits alone, so spacing, case and tokenisation do not matter."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._short: set[str] = set()
        # Indexing each of a sentence's first offsets lets a search skip that many places.
        self._probes: dict[str, list[str]] = {}
        texts = [mark_passages(document).text for document in documents]
        for sentence in {*map(_reduce, sentences_of(texts)), *map(_reduce, texts)}:
            if len(sentence) < _LENGTH:
                self._short.add(sentence)
                continue
            start = sentence[:_LENGTH]
            for offset in range(_STRIDE):
                self._probes.setdefault(start[offset : offset + _PROBE], []).append(start)

    def occurs_in(self, text: str) -> bool:
        reduced = _reduce(text)
        return reduced in self._short or any(
            start in reduced
            for at in range(0, len(reduced) - _PROBE + 1, _STRIDE)
            for start in self._probes.get(reduced[at : at + _PROBE], ())
        )

    def others(self, documents: Iterable[Document]) -> list[Document]:
        """Those that may be trained on."""
        return [document for document in documents if not self.occurs_in(document.text)]


def all_held_out(more: Iterable[Document] = ()) -> HeldOut:
    """The dev and test sets of every real corpus that the project knows, and `more`."""
    corpora = [load_corpus(name) for name in CORPUS_NAMES if name != "sample"]
    corpora += map(load_extra_corpus, EXTRA_CORPUS_NAMES)
    return HeldOut([*more, *(d for corpus in corpora for d in corpus.dev + corpus.test)])


def sentences_of(texts: Iterable[str]) -> Iterable[str]:
    for text in cut(texts):
        for tokens in text.sentences():
            yield text.text[text.start[tokens.start] : text.end[tokens.stop - 1]]


def _reduce(text: str) -> str:
    return re.sub("[^a-z0-9]+", "", text.lower())
