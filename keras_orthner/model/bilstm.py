"""Keras's Bidirectional(LSTM) with the same weights, arranged for a CPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf
from keras import layers

_Arrays = list[tf.TensorArray]


@keras.saving.register_keras_serializable("keras_orthner")
class BiLSTM(layers.Bidirectional):
    """Wraps a default LSTM that returns sequences. It needs a mask that is padded on the right.

    All that does not depend on the previous step is one matrix product outside the loop, in
    the gradient too, and both directions share the loop. On a GPU the stock layer runs, which
    is cuDNN.
    """

    def build(self, input_shape: Any) -> None:
        # A saved model gives the shape as a list, which the stock layer takes for several inputs.
        super().build(tuple(input_shape))
        self.supports_masking = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (*input_shape[:2], 2 * self.forward_layer.units)

    def call(self, inputs: tf.Tensor, training: bool | None = None, mask: Any = None) -> tf.Tensor:
        if mask is None or tf.config.list_logical_devices("GPU"):
            return super().call(inputs, training=training, mask=mask)
        cells = (self.forward_layer.cell, self.backward_layer.cell)
        units = cells[0].units
        batch, steps = tf.unstack(tf.shape(mask))
        real = tf.cast(tf.where(tf.reshape(mask, [-1])), tf.int32)
        tokens = tf.gather_nd(tf.reshape(inputs, [-1, inputs.shape[-1]]), real)
        projected = tf.nn.bias_add(
            tf.matmul(tokens, tf.concat([cell.kernel for cell in cells], 1)),
            tf.concat([cell.bias for cell in cells], 0),
        )
        # Where each token stands in the loop's [step, direction, sentence] order.
        sentence, step = real // steps, real % steps
        length = tf.gather(tf.reduce_sum(tf.cast(mask, tf.int32), 1), sentence)
        turn = tf.concat([2 * step, 2 * (length - 1 - step) + 1], 1)
        slot = tf.reshape(turn * batch + sentence, [-1, 1])
        gates = tf.scatter_nd(
            slot, tf.reshape(projected, [-1, 4 * units]), [steps * 2 * batch, 4 * units]
        )
        states = _recur(
            tf.reshape(gates, [steps, 2, batch, 4 * units]),
            tf.stack([tf.convert_to_tensor(cell.recurrent_kernel) for cell in cells]),
        )
        both = tf.reshape(tf.gather_nd(tf.reshape(states, [-1, units]), slot), [-1, 2 * units])
        outputs = tf.scatter_nd(real, both, [batch * steps, 2 * units])
        return tf.reshape(outputs, [batch, steps, 2 * units])


@tf.custom_gradient
def _recur(gates: tf.Tensor, recurrent: tf.Tensor) -> tuple[tf.Tensor, Callable[..., Any]]:
    """From the inputs' share of the gates [T, 2, B, 4H] to the states [T, 2, B, H]."""
    gates, recurrent = tf.stop_gradient(gates), tf.stop_gradient(recurrent)
    steps, units = tf.shape(gates)[0], recurrent.shape[1]
    zeros = tf.zeros([2, tf.shape(gates)[2], units])

    def array() -> tf.TensorArray:
        return tf.TensorArray(tf.float32, steps, clear_after_read=False)

    def forward(t: tf.Tensor, h: tf.Tensor, before: tf.Tensor, kept: _Arrays) -> tuple[Any, ...]:
        i, f, g, o = tf.split(tf.matmul(h, recurrent) + tf.gather(gates, t), 4, -1)
        i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
        cell = f * before + i * g
        squashed = tf.tanh(cell)
        h = o * squashed
        values = (h, i, f, g, o, before, squashed)
        return t + 1, h, cell, [a.write(t, value) for a, value in zip(kept, values, strict=True)]

    start = (0, zeros, zeros, [array() for _ in range(7)])
    outputs, *kept = tf.while_loop(lambda t, *_: t < steps, forward, start)[-1]
    states = tf.ensure_shape(outputs.stack(), [None, 2, None, units])

    def gradient(d_states: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        transposed = tf.transpose(recurrent, [0, 2, 1])
        sigmoid_grad, tanh_grad = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad

        def backward(
            t: tf.Tensor, d_h: tf.Tensor, d_cell: tf.Tensor, d_gates: tf.TensorArray
        ) -> tuple[Any, ...]:
            i, f, g, o, before, squashed = (values.read(t) for values in kept)
            d_h += tf.gather(d_states, t)
            d_cell += tanh_grad(y=squashed, dy=d_h * o)
            parts = [
                sigmoid_grad(y=i, dy=d_cell * g),
                sigmoid_grad(y=f, dy=d_cell * before),
                tanh_grad(y=g, dy=d_cell * i),
                sigmoid_grad(y=o, dy=d_h * squashed),
            ]
            d_step = tf.concat(parts, -1)
            d_h, d_cell = tf.matmul(d_step, transposed), d_cell * f
            d_h, d_cell = (tf.ensure_shape(d, zeros.shape) for d in (d_h, d_cell))
            return t - 1, d_h, d_cell, d_gates.write(t, d_step)

        end = (steps - 1, zeros, zeros, array())
        d_gates = tf.while_loop(lambda t, *_: t >= 0, backward, end)[-1].stack()
        d_recurrent = [
            tf.matmul(
                tf.reshape(tf.gather(states[:-1], side, axis=1), [-1, units]),
                tf.reshape(tf.gather(d_gates[1:], side, axis=1), [-1, 4 * units]),
                transpose_a=True,
            )
            for side in range(2)
        ]
        return d_gates, tf.stack(d_recurrent)

    return states, gradient
