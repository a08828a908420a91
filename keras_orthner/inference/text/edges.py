"""Where tokens begin and end: runs of letters, marks and digits, and single symbols."""

from __future__ import annotations

from typing import NamedTuple

from keras_orthner.inference.ops import Array
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.tables import INVISIBLE, JOINING_BITS


class CutCodes(NamedTuple):
    codes: Array  # the first and the last are in no token
    origin: Array  # each one's place in the untouched text
    start: Array
    end: Array


def cut_codes(characters: Characters, codes: Array, origin: Array) -> CutCodes:
    ops, kinds = characters.ops, characters.kinds(codes)
    before, after = kinds[:-1], kinds[1:]
    apart = (before & after & JOINING_BITS) == 0
    start = ops.places(apart & (after != INVISIBLE)) + 1
    return CutCodes(codes, origin, start, ops.places(apart & (before != INVISIBLE)) + 1)
