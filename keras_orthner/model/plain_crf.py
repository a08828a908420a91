"""A CRF layer with the weights and outputs of `tfa.layers.CRF`, for where that does not install."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf


class PlainCRF(keras.layers.Layer):
    """Gives tags, potentials, lengths and transitions. A mask must be padded on the right."""

    def __init__(self, units: int, chain_initializer: Any = "orthogonal", **options: Any) -> None:
        super().__init__(**options)
        self.supports_masking = True
        self.units, self.chain_initializer = units, keras.initializers.get(chain_initializer)
        self.chain_kernel = self.add_weight(
            name="chain_kernel", shape=(units, units), initializer=self.chain_initializer
        )
        self.left_boundary, self.right_boundary = (
            self.add_weight(name=name, shape=(units,), initializer="zeros")
            for name in ("left_boundary", "right_boundary")
        )
        self._dense_layer = keras.layers.Dense(units)

    def build(self, input_shape: Any) -> None:
        self._dense_layer.build(input_shape)

    def call(self, inputs: tf.Tensor, mask: Any = None) -> list[tf.Tensor]:
        if mask is None:
            mask = tf.ones(tf.shape(inputs)[:2], tf.bool)
        potentials = self.add_boundary_energy(
            self._dense_layer(inputs), mask, self.left_boundary, self.right_boundary
        )
        lengths = tf.math.count_nonzero(mask, 1)
        tags, _ = self.get_viterbi_decoding(potentials, lengths)
        return [tags, potentials, lengths, tf.convert_to_tensor(self.chain_kernel)]

    def compute_mask(self, inputs: tf.Tensor, mask: Any = None) -> None:
        return None

    def add_boundary_energy(
        self, potentials: tf.Tensor, mask: Any, start: tf.Tensor, end: tf.Tensor
    ) -> tf.Tensor:
        real = tf.cast(mask, tf.float32)[..., None]
        around = tf.pad(real, [[0, 0], [1, 1], [0, 0]])
        return potentials + real * ((1 - around[:, :-2]) * start + (1 - around[:, 2:]) * end)

    def get_viterbi_decoding(self, potentials: tf.Tensor, sequence_length: tf.Tensor) -> Any:
        return crf_decode(potentials, self.chain_kernel, sequence_length)

    def get_config(self) -> dict[str, Any]:
        initializer = keras.initializers.serialize(self.chain_initializer)
        return {**super().get_config(), "units": self.units, "chain_initializer": initializer}


def crf_decode(
    potentials: tf.Tensor, transitions: tf.Tensor, lengths: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The best tags [B, T], with 0 in padding, and their score [B]."""
    by_step, transitions = map(tf.stop_gradient, (tf.transpose(potentials, [1, 0, 2]), transitions))
    real = tf.sequence_mask(lengths, tf.shape(potentials)[1])
    # The first step and the padding leave the scores as they are, and point to the same tag.
    moves = tf.transpose(real & (tf.range(tf.shape(real)[1]) > 0))[..., None]
    same = tf.broadcast_to(tf.range(potentials.shape[-1]), tf.shape(by_step[0]))

    def advance(state: Any, step: Any) -> tuple[tf.Tensor, tf.Tensor]:
        (best, _), (own, moving) = state, step
        paths = best[:, :, None] + transitions
        return (
            tf.where(moving, tf.reduce_max(paths, 1) + own, best),
            tf.where(moving, tf.argmax(paths, 1, tf.int32), same),
        )

    def go_back(tag: tf.Tensor, came_from: tf.Tensor) -> tf.Tensor:
        return tf.gather(came_from, tag, batch_dims=1)

    best, came_from = tf.scan(advance, (by_step, moves), (by_step[0], same))
    last = tf.argmax(best[-1], 1, tf.int32)
    before = tf.scan(go_back, came_from, last, reverse=True)
    tags = tf.transpose(tf.concat([before[1:], last[None]], 0))
    return tf.where(real, tags, 0), tf.reduce_max(best[-1], 1)
