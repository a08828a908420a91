"""Finds definitions such as "Wilson disease (WD)", after Schwartz and Hearst (2003)."""

from __future__ import annotations

from typing import NamedTuple

import tensorflow as tf

from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tokens import Tokens, places

_MOST_TOKENS = 5  # as in "LDL-C" and "5-HT-2A"
_SHORT_FORM = r"[\pL\pN][\pL\pN\p{Pd}/]{1,9}"
_SHORT_FORM_CHARACTERS = 10
_STATISTIC = "a?(OR|HR|RR)|CI|SD|SEM?|IQR"  # as in "hypertension (HR, 1.5)"
_LONG_FORM_TOKENS = 8
_LONG_FORM_CHARACTERS = 96
_LOWER_CASE_BIT = 32


class Abbreviations(NamedTuple):
    """The short forms' tokens. A long form ends two tokens before, at the bracket."""

    first: tf.Tensor
    last: tf.Tensor


def find_abbreviations(tokens: Tokens, sentences: Sentences) -> Abbreviations:
    initials = tf.gather(tokens.codes, tokens.start)
    bracket = places(initials == ord("("))
    home = tf.searchsorted(sentences.first, bracket, side="right") - 1
    sentence_first = tf.gather(sentences.first, home)[:, None]
    sentence_last = sentence_first + tf.gather(sentences.length, home)[:, None] - 1

    ahead = tf.gather(
        initials, tf.minimum(bracket[:, None] + tf.range(2, _MOST_TOKENS + 2), sentence_last)
    )
    closes = (ahead == ord(")")) | (ahead == ord(";")) | (ahead == ord(","))
    length = 1 + tf.reduce_min(tf.where(closes, tf.range(_MOST_TOKENS), _MOST_TOKENS), 1)
    first = tf.minimum(bracket + 1, sentence_last[:, 0])
    last = tf.minimum(bracket + length, sentence_last[:, 0])
    start = tf.gather(tokens.byte_offsets, tf.gather(tokens.start, first))
    end = tf.gather(tokens.byte_offsets, tf.gather(tokens.end, last))
    short = tf.strings.substr(tokens.joined, start, end - start)

    # Some word just before the bracket must begin as the short form does.
    behind = bracket[:, None] - tf.range(1, _LONG_FORM_TOKENS + 1)
    earlier = tf.gather(initials, tf.maximum(behind, sentence_first))
    difference = tf.bitwise.bitwise_xor(earlier, tf.gather(initials, first)[:, None])
    agrees = ((difference == 0) | (difference == _LOWER_CASE_BIT)) & (behind >= sentence_first)

    found = places(
        (length <= _MOST_TOKENS)
        & tf.reduce_any(agrees, 1)
        & tf.strings.regex_full_match(short, _SHORT_FORM)
        & tf.strings.regex_full_match(short, r".*\p{Lu}.*")
        & ~tf.strings.regex_full_match(short, _STATISTIC)
    )
    return Abbreviations(tf.gather(first, found), tf.gather(last, found))


def spelt_from(tokens: Tokens, abbreviations: Abbreviations, first: tf.Tensor) -> tf.Tensor:
    """Whether each long form, from token `first`, has its short form's letters and digits.

    Their order is free, as in "myotonic dystrophy (DM)". "breast cancer (BRCA1)" lacks one.
    """

    def folded(first: tf.Tensor, last: tf.Tensor, width: int) -> tf.Tensor:
        start, end = (tf.gather(*at)[:, None] for at in ((tokens.start, first), (tokens.end, last)))
        codes = tf.gather(tokens.codes, tf.maximum(end - 1 - tf.range(width), start))
        return tf.bitwise.bitwise_or(codes, _LOWER_CASE_BIT)

    short = folded(*abbreviations, _SHORT_FORM_CHARACTERS)
    long = folded(first, abbreviations.first - 2, _LONG_FORM_CHARACTERS)
    present = tf.reduce_any(short[:, :, None] == long[:, None], 2)
    return tf.reduce_all(present | (short < ord("0")) | (short > ord("z")), 1)
