"""Runs the text rules over Python strings, for training and for writing tokens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from keras_orthner.inference.ops import Array, numpy_ops
from keras_orthner.inference.ranges import containing
from keras_orthner.inference.text.broken_words import Knows
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.sentences import split_sentences
from keras_orthner.inference.text.tables import TextRules, text_rules
from keras_orthner.inference.text.tokens import Tokens, tokenize
from keras_orthner.inference.text.words import word_keys
from keras_orthner.passages import PARAGRAPH_SEPARATOR
from keras_orthner.stored import find_export, read_description

_CHARACTERS_PER_CALL = 200_000


class CutText(NamedTuple):
    """One text's tokens, with offsets into it."""

    text: str
    start: list[int]
    end: list[int]
    words: list[str]  # as the model reads them
    keys: list[str]  # as word vectors are stored
    firsts: list[int]  # the first token of each sentence

    def sentences(self) -> Iterator[slice]:
        """Each sentence, as a slice of the tokens."""
        return map(slice, self.firsts, [*self.firsts[1:], len(self.start)])


def tokenize_strings(characters: Characters, knows: Knows, texts: Sequence[str]) -> Tokens:
    joined = numpy_ops.spell([PARAGRAPH_SEPARATOR.join(["", *texts, ""])]).codes
    return tokenize(characters, knows, joined, np.array(list(map(len, texts))))


def cut(texts: Iterable[str], rules: TextRules | None = None) -> Iterator[CutText]:
    """By the newest rules, unless given. The pretrained model's words mend broken ones."""
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= _CHARACTERS_PER_CALL:
            yield from _cut_batch(batch, rules)
            batch, size = [], 0
    if batch:
        yield from _cut_batch(batch, rules)


def _cut_batch(texts: list[str], rules: TextRules | None) -> Iterator[CutText]:
    characters = Characters(numpy_ops, rules or text_rules())

    def knows(words: Array) -> Array:
        return numpy_ops.is_among(word_keys(characters, words), _pretrained_words())

    # A lone surrogate becomes "?", which keeps every offset.
    tokens = tokenize_strings(
        characters, knows, [t.encode(errors="replace").decode() for t in texts]
    )
    firsts = split_sentences(characters, tokens).first
    row = containing(numpy_ops, tokens.text_start, tokens.start)
    columns = [tokens.origin[edge] - tokens.text_origin[row] for edge in (tokens.start, tokens.end)]
    columns += [tokens.words[tokens.word], word_keys(characters, tokens.words)[tokens.word]]
    edges = np.searchsorted(row, np.arange(len(texts) + 1))
    sentence_edges = np.searchsorted(firsts, edges)
    for index, text in enumerate(texts):
        own = slice(edges[index], edges[index + 1])
        start, end, words, keys = (column[own].tolist() for column in columns)
        own_firsts = firsts[sentence_edges[index] : sentence_edges[index + 1]] - own.start
        yield CutText(text, start, end, words, keys, own_firsts.tolist())


@cache
def _pretrained_words() -> frozenset[str]:
    return frozenset(read_description(find_export())["vocabularies"]["words"])
