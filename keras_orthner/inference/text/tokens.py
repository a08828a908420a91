"""Cuts texts into tokens."""

from __future__ import annotations

from typing import NamedTuple

from keras_orthner.inference.ops import Array
from keras_orthner.inference.ranges import starts_of
from keras_orthner.inference.text.broken_words import Knows, mend, show_soft_hyphens
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.edges import cut_codes


class Tokens(NamedTuple):
    """The N tokens of B texts. Offsets count in `codes`."""

    codes: Array  # the texts as they are read, end to end
    origin: Array  # each code's place in the untouched texts, end to end
    start: Array  # [N]
    end: Array  # [N]
    word: Array  # [N], a place in `words`
    words: Array  # the distinct tokens
    text_start: Array  # [B]
    text_origin: Array  # [B], where each text begins in the untouched ones


def tokenize(characters: Characters, knows: Knows, joined: Array, lengths: Array) -> Tokens:
    """`joined` has the code points of texts of these lengths.

    A paragraph separator stands before and after each.
    """
    ops = characters.ops
    if characters.version == 1:  # it folds words alone, as they are looked up
        cut = cut_codes(characters, joined, ops.arange(ops.size(joined)))
    else:
        plain = characters.plain_text(show_soft_hyphens(ops, joined))
        cut = mend(characters, knows, cut_codes(characters, *plain))
    words, word = ops.unique_pieces(cut.codes, cut.start, cut.end)
    text_origin = 1 + starts_of(ops, lengths + 1)
    return Tokens(*cut, word, words, ops.searchsorted(cut.origin, text_origin), text_origin)
