"""Names as learnt vectors, in which "renal tumour" lies near "kidney neoplasm"."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from keras_orthner.linking.arrays import Arrays, edges_of
from keras_orthner.linking.terms import Terms, matrix

_SCALE = 127


def group_meanings(
    vectors: Arrays, names: Sequence[str], group: np.ndarray, weight: np.ndarray, groups: int
) -> np.ndarray:
    """The mean direction of each group's names, which are words joined by spaces."""
    order, edges = np.argsort(group), edges_of(np.bincount(group, minlength=groups))
    members = matrix(weight[order].astype(np.float32), order, edges, len(names))
    means = unit(members @ _meanings(vectors, Terms.of([name.split() for name in names])))
    return (means * _SCALE).round().astype(np.int8)


def closeness(index: Arrays, names: Terms, name: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The cosine for each pair of a name's number and a group."""
    return (
        np.einsum("ij,ij->i", _meanings(index, names)[name], index["group_meaning"][group]) / _SCALE
    )


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)


def _meanings(vectors: Arrays, names: Terms) -> np.ndarray:
    """A name's vector is the sum of its terms'."""
    counts = names.among(vectors["vector_term"])
    used, column = np.unique(counts.indices, return_inverse=True)
    return unit(matrix(counts.data, column, counts.indptr, len(used)) @ vectors["vector"][used])
