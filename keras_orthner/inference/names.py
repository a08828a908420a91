"""Finds each place where a text repeats a name, token for token."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from keras_orthner.inference.ops import Array, Ops
from keras_orthner.inference.ranges import containing, count_in, pick
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tokens import Tokens

LONGEST_NAME = 6  # in tokens; a longer one is not looked for again
# A name's key is its text's number and its words, times these. The sum stays within int64.
_TEXT_MULTIPLIER = 0xB5F0A7C43
_WORD_MULTIPLIERS = np.array(
    [0x9E3779B97, 0xC2B2AE3D2, 0x85EBCA77C, 0xD6E8FEB86, 0xA0761D647, 0xE7037ED1A], np.int64
)


class Occurrences(NamedTuple):
    first: Array
    last: Array
    name: Array


def find_names(
    ops: Ops, tokens: Tokens, sentences: Sentences, first: Array, last: Array
) -> tuple[Array, Occurrences]:
    """Number the names at these spans, and find all their occurrences, the spans included.

    A name belongs to one text: the same words in another text are another name.
    """
    too_long = last - first >= LONGEST_NAME
    keys = ops.take_each(_keys(ops, tokens, first), ops.minimum(last - first, LONGEST_NAME - 1))
    keys = ops.where(too_long, -1 - ops.cast(ops.arange(ops.size(first)), ops.LONG), keys)
    known, name = ops.unique(keys)
    order = ops.argsort(known)
    known = ops.take(known, order)

    opens = count_in(ops, ops.take(tokens.word, first), ops.size(tokens.words)) > 0
    start = ops.places(ops.take(opens, tokens.word))
    met = ops.reshape(_keys(ops, tokens, start), [-1])
    rank = ops.searchsorted(known, met)
    hit = ops.places(pick(ops, known, rank, 0) == met)
    found_first = ops.take(start, hit // LONGEST_NAME)
    found_last = found_first + hit % LONGEST_NAME
    home = containing(ops, sentences.first, found_first)
    inside = ops.places(found_last < ops.take(sentences.first + sentences.length, home))

    found = (found_first, found_last, ops.take(order, ops.take(rank, hit)))
    return name, Occurrences(
        *(
            ops.concat([ops.take(short, inside), ops.take(given, ops.places(too_long))])
            for short, given in zip(found, (first, last, name), strict=True)
        )
    )


def _keys(ops: Ops, tokens: Tokens, first: Array) -> Array:
    """[spans, LONGEST_NAME]: the keys of the names of each length that begin there."""
    at = first[:, None] + ops.arange(LONGEST_NAME)
    words = ops.cast(ops.take_nearest(tokens.word, at) + 1, ops.LONG)
    text = ops.cast(containing(ops, tokens.text_start, ops.take(tokens.start, first)), ops.LONG)
    return ops.cumsum(words * _WORD_MULTIPLIERS, 1) + text[:, None] * _TEXT_MULTIPLIER
