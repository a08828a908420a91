"""Lists of unequal length as flat arrays, which can be mapped from a file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

Arrays = Mapping[str, np.ndarray]


def edges_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """List `i` lies from `edges[i]` up to `edges[i + 1]`."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]).astype(np.int32)


def spread(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every position in the ranges: the number of its range, and the position."""
    lengths = (ends - starts).astype(np.int64)
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(lengths))[owners]


def places_in_runs(values: np.ndarray) -> np.ndarray:
    """How many equal values precede each of these sorted, small, natural numbers."""
    counts = np.bincount(values)
    return np.arange(len(values)) - (np.cumsum(counts) - counts)[values]


def best_first(owners: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The order by owner, and then from the largest share, which is at most 1, to the smallest."""
    # Rounded, so that the last bits, which vary with the batch, never break a tie.
    return np.argsort((owners << 32) - (shares * 2**30).round().astype(np.int64), kind="stable")


def find(haystack: np.ndarray, needles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A valid position in the sorted haystack for each needle, and whether the needle is there."""
    places = np.minimum(np.searchsorted(haystack, needles), len(haystack) - 1)
    return places, haystack[places] == needles


def largest(owners: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The largest value of each owner, and at least 0."""
    result = np.zeros(size)
    np.maximum.at(result, owners, values.astype(float))
    return result


def pack_strings(name: str, strings: Iterable[str]) -> dict[str, np.ndarray]:
    encoded = [string.encode() for string in strings]
    return {
        name: np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}_edges": edges_of(list(map(len, encoded))),
    }


def unpack_strings(arrays: Arrays, name: str, numbers: np.ndarray) -> list[str]:
    content, edges = arrays[name].data, arrays[f"{name}_edges"]
    spans = zip(edges[numbers].tolist(), edges[numbers + 1].tolist(), strict=True)
    return [content[start:end].tobytes().decode() for start, end in spans]
