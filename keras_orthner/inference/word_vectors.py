"""A word's vectors from its ids: the arithmetic that the Keras layers and the export share."""

from __future__ import annotations

import tensorflow as tf

from keras_orthner.settings import CHARACTER_WINDOW


def embed_words(ids: tf.Tensor, tuned: tf.Tensor, fixed: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    """Rows of `tuned`, and for the ids beyond it, rows of the 8-bit table `fixed`."""
    count = tuned.shape[0]
    is_tuned = ids < count
    vectors = tf.gather(tuned, tf.where(is_tuned, ids, 0))
    if not fixed.shape[0]:
        return vectors
    row = tf.maximum(ids - count, 0)
    restored = tf.cast(tf.gather(fixed, row), tf.float32) * tf.gather(scale, row)[..., None]
    return tf.where(is_tuned[..., None], vectors, restored)


def convolve_characters(
    ids: tf.Tensor, table: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor
) -> tf.Tensor:
    """Embed, convolve, apply tanh and take the maximum: [W, C] ids to [W, filters].

    Only real characters are computed, so padding costs nothing and cannot leak. tanh comes
    after the maximum, which gives the same values for less work. A word of none gives -1.
    """
    margin = CHARACTER_WINDOW // 2
    width = tf.shape(ids)[1] + 2 * margin
    flat = tf.reshape(tf.pad(ids, [[0, 0], [margin, margin]]), [-1])
    at = tf.cast(tf.where(flat > 0), tf.int32)
    windows = tf.gather(flat, at + tf.range(-margin, margin + 1))
    table = tf.concat([tf.zeros_like(table[:1]), table[1:]], 0)
    depth, filters = kernel.shape[0] * kernel.shape[1], kernel.shape[2]
    embedded = tf.reshape(tf.gather(table, windows), [-1, depth])
    responses = tf.matmul(embedded, tf.reshape(kernel, [depth, filters]))
    strongest = tf.math.unsorted_segment_max(responses, at[:, 0] // width, tf.shape(ids)[0])
    return tf.tanh(strongest + bias)
