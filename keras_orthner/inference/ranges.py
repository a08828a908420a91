"""Small steps that the operations are combined into again and again."""

from __future__ import annotations

from keras_orthner.inference.ops import Array, Ops


def starts_of(ops: Ops, lengths: Array) -> Array:
    """Where each stretch begins, when they lie end to end."""
    return ops.cumsum(lengths) - lengths


def ranges(ops: Ops, first: Array, lengths: Array) -> tuple[Array, Array]:
    """Every place in these stretches, and the stretch that it is in."""
    stretch = ops.repeat_index(lengths)
    shift = first - starts_of(ops, lengths)
    return ops.arange(ops.size(stretch)) + ops.take(shift, stretch), stretch


def containing(ops: Ops, firsts: Array, at: Array) -> Array:
    """Which of the stretches that begin at `firsts` each place lies in."""
    return ops.searchsorted(firsts, at, "right") - 1


def pick(ops: Ops, values: Array, index: Array, beyond: float) -> Array:
    """`values[index]`, where the index one past the end gives `beyond`."""
    return ops.take(ops.concat([values, [beyond]]), index)


def count_in(ops: Ops, segment: Array, segments: Array) -> Array:
    return ops.segment_sum(ops.full([ops.size(segment)], 1), segment, segments)


def is_one_of(codes: Array, characters: str) -> Array:
    found = codes == ord(characters[0])
    for character in characters[1:]:
        found = found | (codes == ord(character))
    return found
