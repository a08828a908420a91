"""What two spellings of one name have in common.

The index stores what these functions return, so a change here needs a new `index.FORMAT`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from zlib import crc32

import numpy as np

# Gene symbols spell a Greek letter as one Latin letter: "IL-1β" is IL1B.
_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "kappa": "k"}
_GREEK_NAME = re.compile("|".join(_GREEK))
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_EMPTY = frozenset({"of", "the", "in", "to", "with", "type"})
_WORD = re.compile(r"[^\W\d_]+|\d+|\+(?!\w)")
_PLURALS = (("ies", "y"), ("oses", "osi"), ("stases", "stasi"), ("sses", "ss"), ("uses", "us"))
_SHORTEST_INFLECTED = 5


def words_of(name: str) -> list[str]:
    """The words, without case, accents, inflection, British spelling and punctuation."""
    if not name.isascii():
        name = "".join(map(_plain, unicodedata.normalize("NFKD", name)))
    found = _WORD.findall(name.lower().replace("'s", ""))
    return list(filter(None, map(_stem, found))) or found


def key_of(words: Sequence[str]) -> str:
    """The same however the name is spaced or hyphenated, except between digits."""
    key = ""
    for word in words:
        key += f".{word}" if word[0].isdigit() and key[-1:].isdigit() else word
    return key[:-1] if len(key) > 3 and key[-1] == "s" else key


def hashed(keys: Iterable[str]) -> np.ndarray:
    """64 bits for each key: too many for two names to share by chance."""
    digests = (blake2b(key.encode(), digest_size=8).digest() for key in keys)
    return np.frombuffer(b"".join(digests), "<i8")


def checksums(names: Iterable[str]) -> np.ndarray:
    """Enough to tell apart the few names that share a key."""
    return np.array([crc32(name.encode(errors="replace")) for name in names], np.uint32)


def folded(name: str) -> str:
    return name.lower().replace("-", "").replace(" ", "")


@lru_cache(maxsize=1 << 12)
def _plain(character: str) -> str:
    if unicodedata.combining(character):
        return ""
    described = unicodedata.name(character, "").lower()
    if described.startswith("greek") and " letter " in described:
        return described.rpartition(" ")[2].replace("lamda", "lambda")
    return "'" if character == "’" else character


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    if word in _EMPTY:
        return ""
    if len(word) >= 4:
        word = _GREEK_NAME.sub(lambda match: _GREEK[match[0]], word)
    if len(word) < _SHORTEST_INFLECTED:
        return _ROMAN.get(word, word)
    if word[-1] == "s" and word[-2] not in "su":
        plural, singular = next((pair for pair in _PLURALS if word.endswith(pair[0])), ("s", ""))
        word = word.removesuffix(plural) + singular
    word = word.replace("ae", "e").replace("oe", "e").replace("our", "or").replace("ph", "f")
    if word.endswith(("tre", "bre")):
        return word[:-2] + "er"
    return word[:-1] if word.endswith("ine") else word
