"""The LSTM's time loop in TensorFlow: both directions at once, and no padding."""

from __future__ import annotations

import numpy as np

from keras_orthner.inference.ops import Array, Ops, Rows
from keras_orthner.inference.packing import even_edges, longest_first, pack, slots_of
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.runtime import import_tensorflow

tf = import_tensorflow()

_SENTENCES_AT_ONCE = 160  # keeps the arrays in a core's cache


class PackedBiLSTM:
    """It is called as `onnx_kernels.BiLSTM` is."""

    # sigmoid(x) is (tanh(x / 2) + 1) / 2, and tanh takes half the time. So the gates' inputs
    # are halved, and the loop carries twice the state.
    GATE_SCALES = (0.5, 0.5, 1.0, 0.5)

    def __init__(self, ops: Ops, recurrent: np.ndarray) -> None:
        self._ops, self._units = ops, recurrent.shape[1]
        scales = np.repeat(np.array(self.GATE_SCALES, np.float32), self._units)
        self._recurrent = tf.constant(recurrent * scales / 2)

    def __call__(
        self, projected: Array, word: Array, sentences: Sentences, readout: Array | None
    ) -> Array:
        ops, units = self._ops, self._units
        width = units if readout is None else readout.shape[1]
        halves = None if readout is None else tf.reshape(readout / 2, [2, units, width])
        table = tf.reshape(projected, [-1, 4 * units])  # a row for each word and direction
        spec = Rows(ops.FLOAT, (width,))
        ordered = longest_first(ops, sentences)

        def step(state: tuple[Array, Array], rows: Array) -> tuple[tuple[Array, Array], Array]:
            shares = tf.gather(table, tf.reshape(rows, [2, -1]))
            size = tf.shape(shares) // [1, 1, 4]
            doubled, cell = (tf.slice(part, [0, 0, 0], size) for part in state)
            i, f, g, o = tf.split(tf.tanh(tf.matmul(doubled, self._recurrent) + shares), 4, 2)
            cell = ((f + 1) * cell + (i + 1) * g) * 0.5
            doubled = (o + 1) * tf.tanh(cell)
            output = doubled / 2 if halves is None else tf.matmul(doubled, halves)
            return (doubled, cell), tf.reshape(output, [-1, width])

        def group(start: Array, end: Array) -> tuple[Array, Array]:
            packing = pack(ops, Sentences(ordered.first[start:end], ordered.length[start:end]))
            slots = slots_of(ops, packing)
            rows = 2 * tf.gather(word, slots // 2) + slots % 2
            zeros = tf.zeros([2, end - start, units])
            return ops.scan(step, (zeros, zeros), rows, 2 * packing.running, spec), slots

        edges = even_edges(ops, tf.size(ordered.first), _SENTENCES_AT_ONCE)
        outputs = ops.unpermute(*ops.in_pieces(group, edges, spec, Rows(ops.INT)))
        outputs = tf.reshape(outputs, [-1, 2 * width])
        return outputs if readout is None else outputs[:, :width] + outputs[:, width:]
