"""Finds each place where a text repeats a name, token for token."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tokens import Tokens, places, text_of

LONGEST_NAME = 6  # in tokens; a longer one is not looked for again
# A name's key is its text's number and its words, times these. The sum stays within int64.
_MULTIPLIERS = np.random.RandomState(0).randint(2**35, 2**36, LONGEST_NAME + 1, np.int64)


class Occurrences(NamedTuple):
    first: tf.Tensor
    last: tf.Tensor
    name: tf.Tensor


def find_names(
    tokens: Tokens, sentences: Sentences, first: tf.Tensor, last: tf.Tensor
) -> tuple[tf.Tensor, Occurrences]:
    """Number the names at these spans, and find all their occurrences, the spans included.

    A name belongs to one text: the same words in another text are another name.
    """
    too_long = last - first >= LONGEST_NAME
    extent = tf.minimum(last - first, LONGEST_NAME - 1)
    keys = tf.gather(_keys(tokens, first), extent, batch_dims=1)
    keys = tf.where(too_long, -1 - tf.cast(tf.range(tf.size(first)), tf.int64), keys)
    known, name = tf.unique(keys)

    opening = tf.gather(tokens.word, first)
    opens = tf.math.unsorted_segment_sum(tf.ones_like(first), opening, tf.size(tokens.words)) > 0
    start = places(tf.gather(opens, tokens.word))
    met = tf.unique(tf.concat([known, tf.reshape(_keys(tokens, start), [-1])], 0))
    number = met.idx[tf.size(known) :]
    hit = places(number < tf.size(known))
    found_first = tf.gather(start, hit // LONGEST_NAME)
    found_last = found_first + hit % LONGEST_NAME
    home = tf.searchsorted(sentences.first, found_first, side="right") - 1
    inside = places(found_last < tf.gather(sentences.first + sentences.length, home))

    found = (found_first, found_last, tf.gather(number, hit))
    return name, Occurrences(
        *(
            tf.concat([tf.gather(short, inside), tf.gather(given, places(too_long))], 0)
            for short, given in zip(found, (first, last, name), strict=True)
        )
    )


def _keys(tokens: Tokens, first: tf.Tensor) -> tf.Tensor:
    """[spans, LONGEST_NAME]: the keys of the names of each length that begin there."""
    at = tf.minimum(first[:, None] + tf.range(LONGEST_NAME), tf.size(tokens.word) - 1)
    words = tf.cast(tf.gather(tokens.word, at) + 1, tf.int64)
    text = tf.cast(text_of(tokens, tf.gather(tokens.start, first)), tf.int64)
    return tf.cumsum(words * _MULTIPLIERS[1:], 1) + text[:, None] * _MULTIPLIERS[0]
