"""The NumPy engine's heavy arithmetic, on ONNX Runtime.

It runs on the caller's thread and without the interpreter lock. It starts no thread of its own,
so it survives a fork.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

_HEADER = '<ir_version: 8, opset_import: ["" : 17]>'
_PRODUCT = (
    "product ({type}[] left, {type}[] right) => ({type}[] out) {{ out = MatMul(left, right) }}"
)
_LSTM = """
lstm (float[?,?] table, int64[?,?] rows, float[?,?] zeros, float[?,?] readout)
    => (float[?,?,?] outputs) {
  last_state, last_cell, outputs = Scan(zeros, zeros, rows) <num_scan_inputs = 1, body =
    step (float[?,?] state, float[?,?] cell, int64[?] row)
        => (float[?,?] next_state, float[?,?] next_cell, float[?,?] output) {
      shares = Gather(table, row)
      gates = Gemm(state, recurrent, shares)
      i, f, g, o = Split<axis = 1>(gates)
      entering = Sigmoid(i)
      keeping = Sigmoid(f)
      offered = Tanh(g)
      showing = Sigmoid(o)
      kept = Mul(keeping, cell)
      entered = Mul(entering, offered)
      next_cell = Add(kept, entered)
      squashed = Tanh(next_cell)
      next_state = Mul(showing, squashed)
      output = MatMul(next_state, readout)
    }>
}
"""
# A group of sentences is padded to its longest. A step's fixed cost is that of a few sentences.
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 10, 96
_SHORTEST_SHARE = 0.87


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    session = _product_session("double" if left.dtype == np.float64 else "float")
    return np.asarray(session.run(None, {"left": left, "right": right})[0])


class BiLSTM:
    """The time loop. `recurrent` is [direction, units, 4 * units], with Keras's order of gates."""

    GATE_SCALES = (1.0, 1.0, 1.0, 1.0)  # what the loop wants the inputs' shares multiplied by

    def __init__(self, recurrent: np.ndarray) -> None:
        from onnx import numpy_helper, parser

        self._units, self._sessions = recurrent.shape[1], []
        for matrix in recurrent:
            model = parser.parse_model(_HEADER + _LSTM)
            # As a constant of the loop's body, it is packed for the processor once.
            body = next(part.g for part in model.graph.node[0].attribute if part.name == "body")
            body.initializer.append(numpy_helper.from_array(matrix, "recurrent"))
            self._sessions.append(_session(model))

    def __call__(
        self, projected: np.ndarray, word: np.ndarray, sentences: Any, readout: np.ndarray | None
    ) -> np.ndarray:
        """Each token's state [N, 2 * units], or that times `readout`.

        `projected[word]` is each token's share of the gates, forward and then backward.
        """
        units = self._units
        readout = np.eye(2 * units, dtype=np.float32) if readout is None else readout
        table = projected.reshape(-1, 4 * units)  # a row for each word and direction
        outputs: list[list[np.ndarray]] = [[], []]
        place, done = np.empty((2, len(word) + 1), np.intp), 0  # the last takes the padding's
        for first, length in _groups(sentences.first, sentences.length):
            step = np.arange(length[0])[:, None]
            real, zeros = step < length, np.zeros((len(first), units), np.float32)
            for side, token in enumerate((first + step, first + length - 1 - step)):
                token = np.where(real, token, -1)
                inputs = {
                    "table": table,
                    "rows": 2 * word[token].astype(np.int64, copy=False) + side,
                    "zeros": zeros,
                    "readout": readout[side * units : (side + 1) * units],
                }
                output = self._sessions[side].run(None, inputs)[0]
                outputs[side].append(output.reshape(real.size, -1))
                place[side][token.ravel()] = np.arange(done, done + real.size)
            done += real.size
        forward, backward = (np.concatenate(outputs[s]).take(place[s, :-1], 0) for s in (0, 1))
        return np.asarray(forward + backward)


def _groups(first: np.ndarray, length: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sentences of about one length, the longest first."""
    order = np.argsort(-length, kind="stable")
    first, length, start = first[order], length[order], 0
    while start < len(order):
        alike = np.count_nonzero(
            length[start : start + _MOST_AT_ONCE] >= _SHORTEST_SHARE * length[start]
        )
        end = start + max(int(alike), _FEWEST_AT_ONCE)
        yield first[start:end], length[start:end]
        start = end


@cache
def _product_session(dtype: str) -> Any:
    from onnx import parser

    return _session(parser.parse_model(_HEADER + _PRODUCT.format(type=dtype)))


def _session(model: Any) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape
    options.enable_cpu_mem_arena = False  # each session would keep its largest request for good
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
