"""A word's vectors from its ids: the arithmetic that the Keras layers and inference share."""

from __future__ import annotations

from keras_orthner.inference.ops import Array, Ops
from keras_orthner.settings import CHARACTER_WINDOW


def embed_words(ops: Ops, ids: Array, tuned: Array, fixed: Array, scale: Array) -> Array:
    """Rows of `tuned`, and for the ids beyond it, rows of the 8-bit table `fixed`."""
    count = tuned.shape[0]
    is_tuned = ids < count
    vectors = ops.take(tuned, ops.where(is_tuned, ids, 0))
    if not fixed.shape[0]:
        return vectors
    row = ops.maximum(ids - count, 0)
    restored = ops.cast(ops.take(fixed, row), ops.FLOAT) * ops.take(scale, row)[..., None]
    return ops.where(is_tuned[..., None], vectors, restored)


def convolve_characters(ops: Ops, ids: Array, table: Array, kernel: Array, bias: Array) -> Array:
    """Embed, convolve, apply tanh and take the maximum: [W, C] ids to [W, filters].

    Only real characters are computed, so padding costs nothing and cannot leak. tanh comes
    after the maximum, which gives the same values for less work. A word of none gives -1.
    """
    margin, words = CHARACTER_WINDOW // 2, ops.size(ids)
    blank = ops.cast(ops.full([words, margin], 0), ids.dtype)
    flat = ops.reshape(ops.concat([blank, ids, blank], 1), [-1])
    at = ops.places(flat > 0)
    windows = ops.take(flat, at[:, None] + ops.arange(-margin, margin + 1))
    table = ops.concat([0 * table[:1], table[1:]])
    depth, filters = kernel.shape[0] * kernel.shape[1], kernel.shape[2]
    embedded = ops.reshape(ops.take(table, windows), [-1, depth])
    responses = ops.matmul(embedded, ops.reshape(kernel, [depth, filters]))
    word = at // (ops.width(ids) + 2 * margin)
    return ops.tanh(ops.sorted_segment_max(responses, word, words) + bias)
