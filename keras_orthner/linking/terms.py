"""What names are compared by: their words, and the words' ends and consonants.

The index and the learnt vectors store these terms, so a change here needs both made again.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import numpy as np

from keras_orthner.linking.arrays import edges_of, find

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A term's two lowest bits say what it is. A marker is a number or a letter, as in "hepatitis B".
WORD, MARKER, PART = range(3)
_OFTEN_MISSPELT = re.compile(r"(?<=.)[aeiouyh]|(.)(?=\1)")


class Terms(NamedTuple):
    """The distinct terms of `size` names, in order: each one's name, and its hash."""

    owner: np.ndarray
    hash: np.ndarray
    size: int

    @classmethod
    def of(cls, names: Sequence[Sequence[str]]) -> Terms:
        """A name is a list of words."""
        terms = list(map(_name_terms, names))
        owner = np.repeat(np.arange(len(names)), list(map(len, terms)))
        return cls(owner, np.fromiter(chain.from_iterable(terms), np.uint32), len(names))

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.owner, values, self.size)

    def among(self, columns: np.ndarray) -> csr_array:
        """A row for each name, with 1 under each of these sorted hashes that it has."""
        column, known = find(columns, self.hash)
        ones = np.ones(known.sum(), np.float32)
        return matrix(ones, column[known], edges_of(self.total(known)), len(columns))


def matrix(values: np.ndarray, columns: np.ndarray, edges: np.ndarray, width: int) -> csr_array:
    """Shares the arrays' memory."""
    from scipy.sparse import csr_array  # slow to import, and many names need no search

    columns = columns.astype(np.int32, copy=False)
    return csr_array((values, columns, edges), shape=(len(edges) - 1, width))


def _name_terms(words: Sequence[str]) -> list[int]:
    terms = set(chain.from_iterable(map(word_terms, words)))
    for before, word in pairwise(words):
        if len(word) == 1 or word.isdigit():  # both halves of "C7" are common, and the pair is rare
            terms.add(_term(f"{before} {word}", PART))
    return sorted(terms)


@lru_cache(maxsize=1 << 16)
def word_terms(word: str) -> tuple[int, ...]:
    """The first is the whole word's."""
    if len(word) == 1 or word.isdigit():
        return (_term(word, MARKER),)
    parts = []
    if len(word) >= 4:
        parts.append(f"{word[:4]}-")
    if len(word) >= 6:
        parts += [f"{word[:6]}-", f"-{word[-5:]}", "~" + _OFTEN_MISSPELT.sub("", word)]
    return _term(word, WORD), *(_term(part, PART) for part in parts)


def _term(text: str, kind: int) -> int:
    return crc32(text.encode()) & ~3 | kind
