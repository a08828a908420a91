"""Turns words into the model's four kinds of id."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keras_orthner.inference.ops import Array, Spelling
from keras_orthner.inference.ranges import pick, ranges, starts_of
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.tables import ORTH_ALPHABET

PADDING, UNKNOWN, FIRST_ID = 0, 1, 2
# The network reads no more of a word, so that one huge token cannot widen its batch.
MAX_WORD_CHARACTERS = 24

_ORTH_CODES = np.array([0, *map(ord, ORTH_ALPHABET)], np.int32)
_BEYOND_UNICODE = 0x110000


@dataclass(frozen=True)
class Vocabularies:
    """What a model knows. An entry's id is its place plus FIRST_ID."""

    words: tuple[str, ...]  # folded and in lower case
    characters: tuple[str, ...]
    orth_words: tuple[str, ...]


class WordForms(NamedTuple):
    """W words, as they are looked up."""

    key: Array  # [W]
    read: Spelling  # the characters that the network reads
    orth_ids: Array  # of those
    orth_word: Array  # [W], such as "CCCn"


class WordIds(NamedTuple):
    """The model's inputs for W words."""

    word: Array  # [W]
    char: Array  # [W, C], padded on the right
    orth_word: Array  # [W]
    orth_char: Array  # [W, C]


def word_keys(characters: Characters, words: Array) -> Array:
    """The form under which word vectors are stored."""
    ops = characters.ops
    return ops.write(characters.lower(characters.plain(ops.spell(words))))


def word_forms(characters: Characters, words: Array) -> WordForms:
    ops = characters.ops
    plain = characters.plain(ops.spell(words))
    lengths = ops.minimum(plain.lengths, MAX_WORD_CHARACTERS)
    codes = ops.take(plain.codes, ranges(ops, starts_of(ops, plain.lengths), lengths)[0])
    orth_ids = characters.orth_ids(codes)
    orth_word = ops.write(Spelling(ops.take(_ORTH_CODES, orth_ids), lengths))
    key = ops.write(characters.lower(plain))
    return WordForms(key, Spelling(codes, lengths), orth_ids, orth_word)


class WordLookup:
    """A model's vocabularies as lookup tables, which never grow."""

    def __init__(self, characters: Characters, vocabularies: Vocabularies) -> None:
        ops, self.characters = characters.ops, characters
        self.words = ops.Table(vocabularies.words, FIRST_ID, UNKNOWN)
        self.orth_words = ops.Table(vocabularies.orth_words, FIRST_ID, UNKNOWN)
        codes = np.array([*map(ord, vocabularies.characters), _BEYOND_UNICODE], np.int32)
        self._codes = ops.constant(np.sort(codes))
        self._code_ids = ops.constant(np.argsort(codes).astype(np.int32) + FIRST_ID)

    def knows(self, words: Array) -> Array:
        return self.words.lookup(word_keys(self.characters, words)) != UNKNOWN

    def __call__(self, words: Array) -> WordIds:
        ops = self.characters.ops
        key, (codes, lengths), orth_ids, orth_word = word_forms(self.characters, words)
        row = ops.searchsorted(self._codes, codes)
        char = ops.where(
            ops.take(self._codes, row) == codes, ops.take(self._code_ids, row), UNKNOWN
        )
        column = ops.arange(MAX_WORD_CHARACTERS)
        at = starts_of(ops, lengths)[:, None] + column
        at = ops.where(column < lengths[:, None], at, ops.size(codes))
        return WordIds(
            word=self.words.lookup(key),
            char=pick(ops, char, at, PADDING),
            orth_word=self.orth_words.lookup(orth_word),
            orth_char=pick(ops, orth_ids, at, PADDING),
        )
