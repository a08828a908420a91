"""Finds the names most like a query: cosine over words, and their ends and consonants."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from keras_orthner.linking.arrays import (
    Arrays,
    edges_of,
    find,
    pack_strings,
    places_in_runs,
    spread,
)

# A term lists only its shortest names. A longer one that is a good match has a rarer term too.
_NAMES_FOR_A_TERM = 64
_NAMES_FOR_A_QUERY = 20
# A term's two lowest bits say what it is.
_WORD, _MARKER, _PART = range(3)
_TERM_WEIGHTS = np.array([1.0, 1.0, 0.5])
_ENTRY_BITS, _SCORE_BITS = 24, 20
_OFTEN_MISSPELT = re.compile(r"(?<=.)[aeiouyh]|(.)(?=\1)")


class Matches(NamedTuple):
    """Pairs of a query and an entry, with shares of their weight that they have in common."""

    query: np.ndarray
    entry: np.ndarray
    of_query: np.ndarray
    of_entry: np.ndarray
    markers_missed: np.ndarray  # numbers and single letters, as in "hepatitis B"
    markers_added: np.ndarray
    last_word: np.ndarray
    unknown_words: np.ndarray


def index_entries(entries: Sequence[str]) -> dict[str, np.ndarray]:
    """The arrays that `search` needs. An entry is a name's words, joined by spaces."""
    owners, hashes = _terms_of([entry.split() for entry in entries])
    terms, numbers, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    weights = np.log1p(len(entries) / counts) ** 2 * _TERM_WEIGHTS[terms & 3]
    totals = np.bincount(owners, weights[numbers], len(entries))
    order = np.lexsort((totals[owners], numbers))
    order = order[places_in_runs(numbers[order]) < _NAMES_FOR_A_TERM]
    return {
        "term": terms.astype(np.uint32),
        "term_weight": weights.astype(np.float32),
        "term_entries": owners[order].astype(np.int32),
        "term_entries_edges": edges_of(np.minimum(counts, _NAMES_FOR_A_TERM)),
        "entry_terms": hashes.astype(np.uint32),
        "entry_terms_edges": edges_of(np.bincount(owners, minlength=len(entries))),
        "entry_weight": totals.astype(np.float32),
        **pack_strings("entry_text", entries),
    }


def search(index: Arrays, queries: Sequence[Sequence[str]]) -> Matches:
    """The best entries for each query, which is a list of words."""
    size = len(queries)
    owners, hashes = _terms_of(queries)
    pairs = np.sort(owners << 32 | hashes)
    hashes = pairs.astype(np.uint32)
    terms, known = find(index["term"], hashes)
    rarest = np.log1p(len(index["entry_weight"])) ** 2 * _TERM_WEIGHTS[hashes & 3]
    weights = np.where(known, index["term_weight"][terms], rarest)
    totals = np.bincount(owners, weights, size)

    shares = weights / totals[owners]
    query, entry = _shortlist(index, owners[known], terms[known], shares[known])

    edges = index["entry_terms_edges"]
    match, places = spread(edges[entry], edges[entry + 1])
    theirs = index["entry_terms"][places]
    at, shared = find(pairs, query[match] << 32 | theirs)
    last_words = np.array([_word_terms(words[-1])[0] for words in queries], np.uint32)

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(match, values, len(entry))

    common = summed(weights[at] * shared)
    is_marker = theirs & 3 == _MARKER
    markers = np.bincount(owners, hashes & 3 == _MARKER, size)
    return Matches(
        query,
        entry,
        common / totals[query],
        common / index["entry_weight"][entry],
        markers[query] - summed(is_marker & shared),
        summed(is_marker & ~shared),
        summed(theirs == last_words[query[match]]),
        np.bincount(owners, ~known & (hashes & 3 == _WORD), size)[query],
    )


def _shortlist(
    index: Arrays, owners: np.ndarray, terms: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Packs each triple into one integer, as sorting values is far quicker than sorting places."""
    edges, most = index["term_entries_edges"], (1 << _SCORE_BITS) - 1
    source, places = spread(edges[terms], edges[terms + 1])
    high = _ENTRY_BITS + _SCORE_BITS
    packed = (owners << high | (np.minimum(shares, 1) * most).astype(np.int64))[source]
    packed |= index["term_entries"][places].astype(np.int64) << _SCORE_BITS
    packed.sort()
    pairs = packed >> _SCORE_BITS
    starts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1])[: len(pairs)])
    pairs = pairs[starts]
    query, entry = pairs >> _ENTRY_BITS, pairs & (1 << _ENTRY_BITS) - 1
    scores = np.add.reduceat(packed & most, starts) / np.sqrt(1 + index["entry_weight"][entry])
    packed = query << high | (most - np.minimum(scores, most).astype(np.int64)) << _ENTRY_BITS
    packed |= entry
    packed.sort()
    packed = packed[places_in_runs(query) < _NAMES_FOR_A_QUERY]
    return packed >> high, packed & (1 << _ENTRY_BITS) - 1


def _terms_of(names: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    """The number of a name and a term, for each distinct term of each name."""
    terms = [set(chain.from_iterable(map(_word_terms, words))) for words in names]
    owners = np.repeat(np.arange(len(names)), list(map(len, terms)))
    return owners, np.fromiter(chain.from_iterable(terms), np.int64, len(owners))


@lru_cache(maxsize=1 << 16)
def _word_terms(word: str) -> tuple[int, ...]:
    if len(word) == 1 or word.isdigit():
        return (_term(word, _MARKER),)
    parts = []
    if len(word) >= 4:
        parts.append(f"{word[:4]}-")
    if len(word) >= 6:
        parts += [f"{word[:6]}-", f"-{word[-5:]}", "~" + _OFTEN_MISSPELT.sub("", word)]
    return _term(word, _WORD), *(_term(part, _PART) for part in parts)


def _term(text: str, kind: int) -> int:
    return crc32(text.encode()) & ~3 | kind
