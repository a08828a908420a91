"""Steps through many sentences at once, from both ends, with no padding.

Sentences are sorted by length, so those still running at a step are always the first few.
"""

from __future__ import annotations

from typing import NamedTuple

from keras_orthner.inference.ops import Array, Ops
from keras_orthner.inference.ranges import ranges, starts_of
from keras_orthner.inference.text.sentences import Sentences


class Packing(NamedTuple):
    running: Array  # [steps], how many sentences have a token there
    forward: Array  # the tokens by step, and within a step by sentence
    backward: Array  # the same, counted from each sentence's end
    mirror: Array  # where each token of `forward` is in `backward`


def longest_first(ops: Ops, sentences: Sentences) -> Sentences:
    order = ops.argsort(-sentences.length)
    return Sentences(*(ops.take(part, order) for part in sentences))


def pack(ops: Ops, sentences: Sentences) -> Packing:
    """The sentences must come longest first, and there must be one."""
    running = ops.searchsorted(-sentences.length, -ops.arange(sentences.length[0]))
    sentence, step = ranges(ops, 0, running)
    first = ops.take(sentences.first, sentence)
    left = ops.take(sentences.length, sentence) - 1 - step
    mirror = ops.take(starts_of(ops, running), left) + sentence
    return Packing(running, first + step, first + left, mirror)


def slots_of(ops: Ops, packing: Packing) -> Array:
    """2 * token + direction, by step, then by direction, then by sentence."""
    ahead, step = ranges(ops, 2 * starts_of(ops, packing.running), packing.running)
    behind = ahead + ops.take(packing.running, step)
    slots = ops.concat([2 * packing.forward, 2 * packing.backward + 1])
    return ops.unpermute(slots, ops.concat([ahead, behind]))


def even_edges(ops: Ops, count: Array, size: int) -> Array:
    return ops.concat([ops.arange(0, count, size), [count]])
