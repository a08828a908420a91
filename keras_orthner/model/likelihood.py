"""The CRF's likelihood of all paths that agree with what is known of the tags."""

from __future__ import annotations

from collections.abc import Callable

import tensorflow as tf

from keras_orthner.inference.decoder import LOWEST_SCORE
from keras_orthner.inference.tags import FORBIDDEN, OUTSIDE, UNLABELLED


def log_likelihood(
    potentials: tf.Tensor, transitions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor
) -> tf.Tensor:
    """Of each sentence: [B]. Where every tag is known, it is tensorflow-addons' own."""
    agreeing = tf.where(_allowed(tags, potentials.shape[-1]), potentials, FORBIDDEN)
    both = _log_sum_of_paths(
        tf.concat([agreeing, potentials], 0), transitions, tf.tile(lengths, [2])
    )
    of_agreeing, of_all = tf.split(both, 2)
    return tf.where(tags[:, 0] == UNLABELLED, 0.0, tf.cast(of_agreeing - of_all, tf.float32))


def _allowed(tags: tf.Tensor, count: int) -> tf.Tensor:
    """[B, T, count]: the tags that each token may have."""
    tag, tags = tf.range(count), tags[..., None]
    label = tf.minimum(tf.maximum(tag - 1, 0) // 4, 31)
    label_is_open = tf.bitwise.right_shift(UNLABELLED - tags, label) & 1 == 1
    return (tags == tag) | ((tags < 0) & ((tag == OUTSIDE) | label_is_open))


def _log_sum_of_paths(
    potentials: tf.Tensor, transitions: tf.Tensor, lengths: tf.Tensor
) -> tf.Tensor:
    """One loop runs both directions, which gives the gradient too: the marginals."""

    @tf.custom_gradient
    def compute(scores: tf.Tensor, moves: tf.Tensor) -> tuple[tf.Tensor, Callable[..., object]]:
        scores, moves = tf.stop_gradient(scores), tf.stop_gradient(moves)
        steps, tags = tf.shape(scores)[1], scores.shape[-1]
        real = tf.sequence_mask(lengths, steps, tf.float64)
        goes_on = tf.sequence_mask(lengths - 1, steps, tf.float64)
        top = tf.reduce_max(scores, 2, keepdims=True)
        own = tf.exp(tf.cast(tf.maximum(scores - top, LOWEST_SCORE), tf.float64))
        passing = tf.exp(tf.cast(moves, tf.float64))
        left, right = _messages(own, passing, lengths)

        so_far, onward = left * own, own * right
        passed = tf.reshape(tf.reshape(so_far, [-1, tags]) @ passing, tf.shape(own))
        scale = goes_on * tf.reduce_sum(passed, 2) + (1 - goes_on) * tf.reduce_sum(so_far, 2)
        total = tf.reduce_sum(real * (tf.math.log(scale) + tf.cast(top[..., 0], tf.float64)), 1)

        def gradient(d_total: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            joint = so_far * right
            d_scores = joint * (d_total[:, None] * real / tf.reduce_sum(joint, 2))[..., None]
            pairs = tf.reduce_sum(passed[:, :-1] * onward[:, 1:], 2)
            weight = tf.math.divide_no_nan(d_total[:, None] * goes_on[:, :-1], pairs)
            before, after = (
                tf.reshape(part, [-1, tags])
                for part in (so_far[:, :-1] * weight[..., None], onward[:, 1:])
            )
            d_moves = passing * tf.matmul(before, after, transpose_a=True)
            return tf.cast(d_scores, tf.float32), tf.cast(d_moves, tf.float32)

        return total, gradient

    return compute(potentials, transitions)


def _messages(
    own: tf.Tensor, passing: tf.Tensor, lengths: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The weights of all before each token, and of all after it, each on a scale of its own."""
    both_ways = tf.stack([passing, tf.transpose(passing)])
    by_step = tf.transpose(tf.stack([own, tf.reverse_sequence(own, lengths, 1)]), [2, 0, 1, 3])
    steps = tf.shape(by_step)[0]

    def step(t: tf.Tensor, arriving: tf.Tensor, kept: tf.TensorArray) -> tuple[object, ...]:
        leaving = tf.matmul(arriving * tf.gather(by_step, t), both_ways)
        leaving *= tf.math.reciprocal(tf.reduce_sum(leaving, 2, keepdims=True))
        return t + 1, tf.ensure_shape(leaving, arriving.shape), kept.write(t, arriving)

    start = (0, tf.ones_like(by_step[0]), tf.TensorArray(tf.float64, steps))
    arrived = tf.while_loop(lambda t, *_: t < steps, step, start)[-1].stack()
    left, right = tf.unstack(tf.transpose(tf.stop_gradient(arrived), [1, 2, 0, 3]), 2)
    return left, tf.reverse_sequence(right, lengths, 1)
