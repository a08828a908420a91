"""Finds definitions such as "Wilson disease (WD)", after Schwartz and Hearst (2003)."""

from __future__ import annotations

from typing import NamedTuple

from keras_orthner.inference.ops import Array, Ops
from keras_orthner.inference.ranges import containing, is_one_of
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tables import DASH, LETTER, NUMBER, UPPER
from keras_orthner.inference.text.tokens import Tokens

_MOST_TOKENS = 5  # as in "LDL-C" and "5-HT-2A"
_SHORT_FORM_CHARACTERS = 10
# As in "hypertension (HR, 1.5)".
_STATISTICS = frozenset(("OR", "HR", "RR", "aOR", "aHR", "aRR", "CI", "SD", "SE", "SEM", "IQR"))
_LONG_FORM_TOKENS = 8
_LONG_FORM_CHARACTERS = 96
_LOWER_CASE_BIT = 32


class Abbreviations(NamedTuple):
    """The short forms' tokens. A long form ends two tokens before, at the bracket."""

    first: Array
    last: Array


def find_abbreviations(
    characters: Characters, tokens: Tokens, sentences: Sentences
) -> Abbreviations:
    ops = characters.ops
    initials = ops.take(tokens.codes, tokens.start)
    bracket = ops.places(initials == ord("("))
    home = containing(ops, sentences.first, bracket)
    sentence_first = ops.take(sentences.first, home)[:, None]
    sentence_last = sentence_first + ops.take(sentences.length, home)[:, None] - 1

    ahead = ops.minimum(bracket[:, None] + ops.arange(2, _MOST_TOKENS + 2), sentence_last)
    closes = is_one_of(ops.take(initials, ahead), ");,")
    length = 1 + ops.reduce_min(ops.where(closes, ops.arange(_MOST_TOKENS), _MOST_TOKENS), 1)
    first = ops.minimum(bracket + 1, sentence_last[:, 0])
    last = ops.minimum(bracket + length, sentence_last[:, 0])

    # Some word just before the bracket must begin as the short form does.
    behind = bracket[:, None] - ops.arange(1, _LONG_FORM_TOKENS + 1)
    earlier = ops.take(initials, ops.maximum(behind, sentence_first))
    difference = earlier ^ ops.take(initials, first)[:, None]
    agrees = ((difference == 0) | (difference == _LOWER_CASE_BIT)) & (behind >= sentence_first)

    found = ops.places(
        (length <= _MOST_TOKENS)
        & ops.reduce_any(agrees, 1)
        & _is_short_form(characters, tokens, first, last)
    )
    return Abbreviations(ops.take(first, found), ops.take(last, found))


def _is_short_form(characters: Characters, tokens: Tokens, first: Array, last: Array) -> Array:
    ops = characters.ops
    size = ops.take(tokens.end, last) - ops.take(tokens.start, first)
    codes = _last_codes(ops, tokens, first, last, _SHORT_FORM_CHARACTERS)
    allowed = characters.have(codes, LETTER | NUMBER | DASH) | (codes == ord("/"))
    statistic = ops.is_among(ops.take(tokens.words, ops.take(tokens.word, first)), _STATISTICS)
    return (
        (size >= 2)
        & (size <= _SHORT_FORM_CHARACTERS)
        & characters.have(codes[:, -1], LETTER | NUMBER)
        & ops.reduce_all(allowed, 1)
        & ops.reduce_any(characters.have(codes, UPPER), 1)
        & ~(statistic & (first == last))
    )


def spelt_from(ops: Ops, tokens: Tokens, abbreviations: Abbreviations, first: Array) -> Array:
    """Whether each long form, from token `first`, has its short form's letters and digits.

    Their order is free, as in "myotonic dystrophy (DM)". "breast cancer (BRCA1)" lacks one.
    """
    short = _last_codes(ops, tokens, *abbreviations, _SHORT_FORM_CHARACTERS) | _LOWER_CASE_BIT
    long = _last_codes(ops, tokens, first, abbreviations.first - 2, _LONG_FORM_CHARACTERS)
    present = ops.reduce_any(short[:, :, None] == (long | _LOWER_CASE_BIT)[:, None], 2)
    return ops.reduce_all(present | (short < ord("0")) | (short > ord("z")), 1)


def _last_codes(ops: Ops, tokens: Tokens, first: Array, last: Array, width: int) -> Array:
    """[spans, width], from the end backwards. A short span repeats its first character."""
    start, end = ops.take(tokens.start, first)[:, None], ops.take(tokens.end, last)[:, None]
    return ops.take(tokens.codes, ops.maximum(end - 1 - ops.arange(width), start))
