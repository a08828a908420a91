"""Finds the names most like a query: cosine over terms, as products of sparse matrices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from keras_orthner.linking.arrays import (
    Arrays,
    edges_of,
    find,
    pack_strings,
    places_in_runs,
    spread,
)
from keras_orthner.linking.terms import MARKER, WORD, Terms, matrix, word_terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NAMES_FOR_A_QUERY = 24
_BONUS_FOR_FAME = 0.15
_TERM_WEIGHTS = np.array([1.0, 1.0, 0.5])


class Matches(NamedTuple):
    """Pairs of a query and an entry, with shares of their weight that they have in common."""

    query: np.ndarray
    entry: np.ndarray
    of_query: np.ndarray
    of_entry: np.ndarray
    markers_missed: np.ndarray
    markers_added: np.ndarray
    last_word: np.ndarray
    unknown_words: np.ndarray


def index_entries(entries: Sequence[str], fame: np.ndarray, depth: int) -> dict[str, np.ndarray]:
    """The arrays that `search` needs. An entry is a name's words, joined by spaces.

    A term lists only `depth` entries, the shortest and most famous. Another one that is a good
    match has a rarer term too.
    """
    terms = Terms.of([entry.split() for entry in entries])
    hashes, column, counts = np.unique(terms.hash, return_inverse=True, return_counts=True)
    weights = _weights(hashes, len(entries) / counts)
    totals = terms.total(weights[column])
    values = ((1 + _BONUS_FOR_FAME * fame) / np.sqrt(1 + totals)).astype(np.float32)
    order = np.lexsort((-values[terms.owner], column))
    listed = terms.owner[order[places_in_runs(column[order]) < depth]]
    return {
        "term": hashes,
        "term_weight": weights.astype(np.float32),
        "term_entries": listed.astype(np.int32),
        "term_entries_value": values[listed],
        "term_entries_edges": edges_of(np.minimum(counts, depth)),
        "entry_terms": column.astype(np.int32),
        "entry_terms_value": np.ones(len(column), bool),
        "entry_terms_edges": edges_of(np.bincount(terms.owner, minlength=len(entries))),
        "entry_weight": totals.astype(np.float32),
        "entry_markers": terms.total(terms.hash & 3 == MARKER).astype(np.uint8),
        **pack_strings("entry_text", entries),
    }


def search(index: Arrays, queries: Sequence[Sequence[str]], terms: Terms) -> Matches:
    """The best entries for each query, which is a list of words with these terms."""
    entries = len(index["entry_weight"])
    column, known = find(index["term"], terms.hash)
    weights = np.where(known, index["term_weight"][column], _weights(terms.hash, entries))
    edges = edges_of(terms.total(known))
    ours = matrix(weights[known].astype(np.float32), column[known], edges, len(index["term"]))
    query, entry = _best(ours @ _stored(index, "term_entries", entries))

    theirs = _stored(index, "entry_terms", len(index["term"]))
    shared = ours[query].multiply(theirs[entry]).tocoo()
    hashes = index["term"][shared.col]
    last_words = np.array([word_terms(words[-1])[0] for words in queries], np.uint32)
    common, markers, last_word = (
        np.bincount(shared.row, values, len(entry))
        for values in (shared.data, hashes & 3 == MARKER, hashes == last_words[query][shared.row])
    )
    return Matches(
        query,
        entry,
        common / terms.total(weights)[query],
        common / index["entry_weight"][entry],
        terms.total(terms.hash & 3 == MARKER)[query] - markers,
        index["entry_markers"][entry] - markers,
        last_word,
        terms.total(~known & (terms.hash & 3 == WORD))[query],
    )


def _weights(hashes: np.ndarray, rarity: np.ndarray | int) -> np.ndarray:
    return np.log1p(rarity) ** 2 * _TERM_WEIGHTS[hashes & 3]


def _stored(index: Arrays, name: str, width: int) -> csr_array:
    return matrix(index[f"{name}_value"], index[name], index[f"{name}_edges"], width)


def _best(scores: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of each row's highest scores."""
    sizes = np.diff(scores.indptr)
    row = np.repeat(np.arange(len(sizes)), sizes)
    # One integer holds row, rank and column, as sorting values is far quicker than sorting places.
    packed = row << 44 | (2**16 / (1.01 + scores.data / 8)).astype(np.int64) << 28 | scores.indices
    packed.sort()
    starts = scores.indptr[:-1]
    packed = packed[spread(starts, starts + np.minimum(sizes, _NAMES_FOR_A_QUERY))[1]]
    return packed >> 44, packed & (1 << 28) - 1
