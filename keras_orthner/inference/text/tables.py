"""What the text rules know of each character. A model keeps the tables that it was trained with."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from keras_orthner.inference.ops import Array
from keras_orthner.inference.text import RULES_VERSION

# Neighbours whose kinds share one of the two low bits belong to one token.
INVISIBLE, CASED_OR_NUMBER, CASELESS, MARK, SYMBOL = 0, 1, 2, 3, 4
JOINING_BITS = 3
# The bits of `classes`. A sentence may begin with an OPENING character.
UPPER, LOWER, LETTER, NUMBER, DIGIT, DASH, OPENING = (1 << bit for bit in range(7))
# The paper's orthographic alphabet. A letter's id is its place here, from 1.
ORTH_ALPHABET = "Ccnp"
LAST_CODE = 0x20000  # an ideograph, as nearly all that is assigned beyond it
LONGEST_REPLACEMENT = 4
SOFT_HYPHEN = "\u00ad"

_TYPESETTING = {
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("‘’′", "'"),
    **dict.fromkeys("“”", '"'),
    **{"µ": "μ", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", SOFT_HYPHEN: ""},
}
_OLD_LIGATURES = {"æ": "ae", "œ": "oe", "Æ": "Ae", "Œ": "Oe"}  # Unicode does not take these apart
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_CLASSES = {"Lu": UPPER | OPENING, "Lt": OPENING, "Ll": LOWER, "Nd": DIGIT, "Pd": DASH}


class TextRules(NamedTuple):
    """`kinds`, `classes`, `orth`, `plain` and `lower` go by code point.

    The last two give a row of `replacements` and `replacement_lengths`, or 0 for no change.
    """

    version: int
    tables: Mapping[str, Array]


@cache
def text_rules(version: int = RULES_VERSION) -> TextRules:
    """By this Python's Unicode data."""
    characters = list(map(chr, range(LAST_CODE + 1)))
    kinds, orth = zip(*map(_kind_and_orth, characters), strict=True)
    rows: dict[str, int] = {}

    def row(character: str, replacement: str) -> int:
        return 0 if replacement == character else rows.setdefault(replacement, len(rows) + 1)

    plain = [row(c, _TYPESETTING.get(c, c) if version == 1 else _plain(c)) for c in characters]
    lower = [row(character, character.lower()) for character in characters]
    replacements = [text.ljust(LONGEST_REPLACEMENT) for text in (" ", *rows)]
    tables = {
        "kinds": np.array(kinds, np.uint8),
        "classes": np.array(list(map(_classes, characters)), np.uint8),
        "orth": np.array([ORTH_ALPHABET.index(letter) + 1 for letter in orth], np.uint8),
        "plain": np.array(plain, np.int16),
        "lower": np.array(lower, np.int16),
        "replacements": np.array(list(map(ord, "".join(replacements))), np.int32),
        "replacement_lengths": np.array([1, *map(len, rows)], np.int32),
    }
    return TextRules(version, tables)


def _kind_and_orth(character: str) -> tuple[int, str]:
    category = unicodedata.category(character)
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
    if character == SOFT_HYPHEN:  # typesetters put it inside words
        return MARK, "p"
    if category[0] == "Z" or category in ("Cc", "Cf"):
        return INVISIBLE, "p"
    return SYMBOL, "p"


def _classes(character: str) -> int:
    category = unicodedata.category(character)
    greek = category[0] == "L" and unicodedata.name(character, "").startswith("GREEK")
    return (
        _CLASSES.get(category, 0) | {"L": LETTER, "N": NUMBER}.get(category[0], 0) | greek * OPENING
    )


def _plain(character: str) -> str:
    """Without typesetting: ligatures taken apart, accents dropped, and raised digits lowered."""
    if character in _TYPESETTING or ord(character) in _ACCENTS:
        return _TYPESETTING.get(character, "")
    parts = unicodedata.normalize("NFKD", character).translate(_ACCENTS)
    if parts == character:
        return _OLD_LIGATURES.get(character, character)
    parts = _OLD_LIGATURES.get(parts, parts)
    one_token = all(_kind_and_orth(c)[0] == CASED_OR_NUMBER for c in character + parts)
    return parts if one_token and 0 < len(parts) <= LONGEST_REPLACEMENT else character
