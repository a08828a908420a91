"""Cuts texts into tokens: runs of letters, marks and digits, and single symbols."""

from __future__ import annotations

from typing import NamedTuple

import tensorflow as tf

from keras_orthner.inference.text.characters import INVISIBLE, JOINING_BITS, token_kinds
from keras_orthner.passages import PARAGRAPH_SEPARATOR


class Tokens(NamedTuple):
    """The N tokens of B texts. Offsets count in the texts joined end to end, as `codes` does."""

    start: tf.Tensor  # [N]
    end: tf.Tensor  # [N]
    word: tf.Tensor  # [N], a place in `words`
    words: tf.Tensor  # the distinct tokens, as written
    joined: tf.Tensor  # one string; a paragraph separator stands before and after each text
    codes: tf.Tensor  # its code points
    byte_offsets: tf.Tensor  # of each code point
    text_start: tf.Tensor  # [B]


def places(flags: tf.Tensor) -> tf.Tensor:
    """Where a vector is true."""
    return tf.cast(tf.reshape(tf.where(flags), [-1]), tf.int32)


def is_utf8(texts: tf.Tensor) -> tf.Tensor:
    # ASCII is far quicker to recognise than UTF-8 is to check.
    others = tf.where(tf.strings.regex_full_match(texts, "[[:ascii:]]*"), "", texts)
    return tf.strings.unicode_transcode(others, "UTF-8", "UTF-8") == others


def tokenize(texts: tf.Tensor) -> Tokens:
    """Tokenize a vector of valid UTF-8 strings in one pass."""
    joined = tf.strings.reduce_join(
        tf.concat([[""], texts, [""]], 0), separator=PARAGRAPH_SEPARATOR
    )
    _, codes, byte_offsets = tf.raw_ops.UnicodeDecodeWithOffsets(
        input=joined, input_encoding="UTF-8"
    )
    byte_offsets = tf.cast(byte_offsets, tf.int32)
    kinds = token_kinds(codes)
    before, after = kinds[:-1], kinds[1:]
    apart = tf.bitwise.bitwise_and(tf.bitwise.bitwise_and(before, after), JOINING_BITS) == 0
    start = places(apart & (after != INVISIBLE)) + 1
    end = places(apart & (before != INVISIBLE)) + 1
    # Cut by bytes: cutting by characters would scan from the start for every token.
    first_byte = tf.gather(byte_offsets, start)
    written = tf.strings.substr(joined, first_byte, tf.gather(byte_offsets, end) - first_byte)
    words, word = tf.unique(written)
    text_start = 1 + tf.cumsum(tf.strings.length(texts, unit="UTF8_CHAR") + 1, exclusive=True)
    return Tokens(start, end, word, words, joined, codes, byte_offsets, text_start)


def text_of(tokens: Tokens, offsets: tf.Tensor) -> tf.Tensor:
    """Which text each offset lies in."""
    return tf.searchsorted(tokens.text_start, offsets, side="right") - 1
