"""Learns vectors for terms, so that the names of one concept add up to one direction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from keras_orthner.linking.arrays import edges_of
from keras_orthner.linking.meanings import unit
from keras_orthner.linking.names import words_of
from keras_orthner.linking.terms import PART, Terms, matrix

_WIDTH = 64
_LEAST_NAMES_FOR_A_TERM = 3
_CONCEPTS_IN_A_STEP = 512
_DROPPED_TERMS = 0.15
_SHARPNESS = 12
_RATE = 0.06


def learn_vectors(named: Iterable[tuple[str, str]], steps: int = 2_000) -> dict[str, np.ndarray]:
    """From pairs of an id and a name.

    Each step draws two names of many concepts. Adagrad teaches each to pick out its partner.
    """
    synonyms: dict[str, dict[frozenset[str], list[str]]] = defaultdict(dict)
    for id, name in named:
        words = words_of(name)
        synonyms[id].setdefault(frozenset(words), words)
    concepts = {id: list(names.values()) for id, names in synonyms.items() if len(names) > 1}
    terms = Terms.of([name for names in concepts.values() for name in names])
    hashes, counts = np.unique(terms.hash, return_counts=True)
    hashes, counts = (each[counts >= _LEAST_NAMES_FOR_A_TERM] for each in (hashes, counts))
    bags, sizes = terms.among(hashes), np.array(list(map(len, concepts.values())))
    starts = edges_of(sizes)
    # The literature speaks mostly of MeSH's descriptors.
    chance = sizes**0.6 * [1 + id.startswith("MESH:D") for id in concepts]

    random = np.random.default_rng(0)
    spread = np.log1p(terms.size / counts) / np.where(hashes & 3 == PART, 160, 80)
    vectors = (random.normal(size=(len(hashes), _WIDTH)) * spread[:, None]).astype(np.float32)
    squares = np.full(len(hashes), 1e-8, np.float32)
    for drawn in random.choice(len(sizes), (steps, _CONCEPTS_IN_A_STEP), p=chance / chance.sum()):
        drawn = np.unique(drawn)
        one = random.integers(sizes[drawn])
        other = (one + 1 + random.integers(sizes[drawn] - 1)) % sizes[drawn]
        batch = bags[np.concatenate([starts[drawn] + one, starts[drawn] + other])]
        used, column = np.unique(batch.indices, return_inverse=True)
        kept = random.random(len(column)) > _DROPPED_TERMS
        batch = matrix(batch.data * kept, column, batch.indptr, len(used))
        gradient = batch.T @ _gradient(batch @ vectors[used])
        squares[used] += (gradient**2).mean(1)
        vectors[used] -= _RATE * gradient / np.sqrt(squares[used])[:, None]
    # Coarse steps lose nothing, and compress well.
    rounded = (vectors * 8 / vectors.std()).round().clip(-127, 127)
    return {"vector_term": hashes, "vector": rounded.astype(np.int8)}


def _gradient(sums: np.ndarray) -> np.ndarray:
    """Of the cross-entropy of matching each name in the first half to its place in the second."""
    directions = unit(sums)
    first, second = np.split(directions, 2)
    error = np.exp(first @ second.T * _SHARPNESS)
    error /= error.sum(1, keepdims=True)
    error[np.diag_indices(len(first))] -= 1
    pull = np.vstack([error @ second, error.T @ first])
    pull -= directions * (pull * directions).sum(1, keepdims=True)
    # A name whose terms were all dropped has no direction, and teaches nothing.
    return pull / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6)
