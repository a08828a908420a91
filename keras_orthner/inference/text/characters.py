"""Classes of characters. No op gives a Unicode category, so they are tables by code point."""

from __future__ import annotations

import unicodedata
from functools import cache

import numpy as np
import tensorflow as tf

# Neighbours that share one of the two low bits belong to one token.
INVISIBLE, CASED_OR_NUMBER, CASELESS, MARK, SYMBOL = 0, 1, 2, 3, 4
JOINING_BITS = 3

# The paper's orthographic alphabet. A letter's id is its place here, from 1.
ORTH_ALPHABET = "Ccnp"

_SOFT_HYPHEN = 0xAD
_LAST = 0x20000  # an ideograph, as nearly all that is assigned beyond it


def token_kinds(codes: tf.Tensor) -> tf.Tensor:
    return tf.gather(_tables()[0], tf.minimum(codes, _LAST))


def orth_ids(codes: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.gather(_tables()[1], tf.minimum(codes, _LAST)), tf.int32)


def _classes(category: str) -> tuple[int, str]:
    if category in ("Lu", "Lt"):
        return CASED_OR_NUMBER, "C"
    if category in ("Ll", "Lm"):
        return CASED_OR_NUMBER, "c"
    if category == "Lo":
        return CASELESS, "c"
    if category[0] == "N":
        return CASED_OR_NUMBER, "n"
    if category[0] == "M":
        return MARK, "c"
    if category[0] == "Z" or category in ("Cc", "Cf"):
        return INVISIBLE, "p"
    return SYMBOL, "p"


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    classes = [_classes(unicodedata.category(chr(code))) for code in range(_LAST + 1)]
    kinds = np.array([kind for kind, _ in classes], np.uint8)
    kinds[_SOFT_HYPHEN] = MARK  # typesetters put it inside words
    return kinds, np.array([ORTH_ALPHABET.index(orth) + 1 for _, orth in classes], np.uint8)
