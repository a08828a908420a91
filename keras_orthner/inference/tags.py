"""IOBES tags. Tag 0 is O; each label then has four, so adding a label moves no other's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

OUTSIDE = 0
UNLABELLED = -1  # in training, the tag of every token for a task that its corpus did not annotate
# A tag below that is O or any of some labels': UNLABELLED less a bit for each of those.
BEGIN, INSIDE, END, SINGLE = range(4)
# Not -inf, which gives NaN where padding multiplies it by 0.
FORBIDDEN = -1e4


class Penalties(NamedTuple):
    """0 where IOBES allows a tag, and FORBIDDEN elsewhere."""

    transitions: np.ndarray  # [from, to]
    first: np.ndarray
    last: np.ndarray


def tag_count(labels: int) -> int:
    return 1 + 4 * labels


def tag_id(label: int, role: int) -> int:
    return 1 + 4 * label + role


def tag_names(labels: Sequence[str]) -> list[str]:
    return ["O", *(f"{role}-{label}" for label in labels for role in "BIES")]


def has_role(tags: int, *roles: int) -> np.ndarray:
    """For each of that many tags, whether it plays one of the roles."""
    return np.array([tag != OUTSIDE and (tag - 1) % 4 in roles for tag in range(tags)])


def penalties(tags: int) -> Penalties:
    stays_open, continues = has_role(tags, BEGIN, INSIDE), has_role(tags, INSIDE, END)
    label = (np.arange(tags) - 1) // 4
    allowed = np.where(stays_open[:, None], continues & (label[:, None] == label), ~continues)
    return Penalties(
        *(np.where(ok, 0, FORBIDDEN).astype("float32") for ok in (allowed, ~continues, ~stays_open))
    )


def encode_spans(length: int, spans: Iterable[tuple[int, int, int]]) -> np.ndarray:
    """The tags of `length` tokens, from disjoint (first token, end token, label) spans."""
    tags = np.zeros(length, "int32")
    for first, end, label in spans:
        tags[first:end] = tag_id(label, INSIDE)
        tags[first] = tag_id(label, BEGIN)
        tags[end - 1] = tag_id(label, END if end - first > 1 else SINGLE)
    return tags
