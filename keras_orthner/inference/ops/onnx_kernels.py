"""The NumPy engine's heavy arithmetic, on ONNX Runtime.

It runs on the caller's thread and without the interpreter lock. It starts no thread of its own,
so it survives a fork.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

_HEADER = '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>'
_PRODUCT = (
    "product ({type}[] left, {type}[] right) => ({type}[] out) {{ out = MatMul(left, right) }}"
)
_DENSE = """
dense (float[?,?] left, float[?,?] table, int64[?] rows) => (float[?,?] out) {
  shares = Gather(table, rows)
  out = Gemm(left, matrix, shares)
}
"""
_LSTM = """
lstm (float[?,?] table, int64[?,?] rows, float[?,?] states, float[?,?] cells, float[?,?] readout)
    => (float[?,?] last_states, float[?,?] last_cells, float[?,?,?] outputs) {
  last_states, last_cells, outputs = Scan(states, cells, rows) <num_scan_inputs = 1, body =
    step (float[?,?] state, float[?,?] cell, int64[?] row)
        => (float[?,?] next_state, float[?,?] next_cell, float[?,?] output) {
      shares = Gather(table, row)
      GATES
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
_GATES = "gates = Gemm(state, recurrent, shares)"
_GATES_IN_8_BITS = """
    rounded = QuantizeLinear(state, state_scale, state_zero)
    passed = com.microsoft.MatMulIntegerToFloat(rounded, recurrent, state_scale, scales, state_zero)
    gates = Add(passed, shares)
"""
# Without VNNI, two products are added in 16 bits. Larger weights could overflow there.
_LARGEST_WEIGHT = 64
_SENTENCES_AT_ONCE = 96  # keeps the arrays in a core's cache
_MOST_PADDING = 48  # tokens; with more, it is faster to go on without the sentences that have ended
_FEWEST_ROWS = 2  # one row has a kernel of its own, which rounds differently


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    session = _product_session("double" if left.dtype == np.float64 else "float")
    return np.asarray(session.run(None, {"left": left, "right": right})[0])


class Dense:
    """Multiplies by one matrix, which is packed for the processor once."""

    def __init__(self, matrix: np.ndarray) -> None:
        from onnx import numpy_helper, parser

        model = parser.parse_model(_HEADER + _DENSE)
        model.graph.initializer.append(numpy_helper.from_array(matrix, "matrix"))
        self._session = _session(model)

    def __call__(self, left: np.ndarray, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """`left @ matrix + table[rows]`."""
        if len(left) == 1:
            return self(left.repeat(_FEWEST_ROWS, 0), table, rows.repeat(_FEWEST_ROWS))[:1]
        inputs = {"left": left, "table": table, "rows": rows.astype(np.int64, copy=False)}
        return np.asarray(self._session.run(None, inputs)[0])


class BiLSTM:
    """The time loop. `recurrent` is [direction, units, 4 * units], with Keras's order of gates."""

    GATE_SCALES = (1.0, 1.0, 1.0, 1.0)  # what the loop wants the inputs' shares multiplied by
    IN_8_BITS = True  # in float32, tests can hold the engines to each other's rounding

    def __init__(self, recurrent: np.ndarray) -> None:
        from onnx import numpy_helper, parser

        self._units, self._models = recurrent.shape[1], []
        for matrix in recurrent:
            gates = _GATES_IN_8_BITS if self.IN_8_BITS else _GATES
            constants = _in_8_bits(matrix) if self.IN_8_BITS else {"recurrent": matrix}
            model = parser.parse_model(_HEADER + _LSTM.replace("GATES", gates))
            # As a constant of the loop's body, the matrix is packed for the processor once.
            body = next(part.g for part in model.graph.node[0].attribute if part.name == "body")
            body.initializer.extend(numpy_helper.from_array(constants[n], n) for n in constants)
            self._models.append(model)
        # Kept memory has a lock, which a fork could leave held. So each process has its own.
        self._by_process: dict[int, list[Any]] = {}

    def _sessions(self) -> list[Any]:
        if (process := os.getpid()) not in self._by_process:
            self._by_process[process] = [_session(m, keeps_memory=True) for m in self._models]
        return self._by_process[process]

    def __call__(
        self, projected: np.ndarray, word: np.ndarray, sentences: Any, readout: np.ndarray | None
    ) -> np.ndarray:
        """Each token's state [N, 2 * units], or that times `readout`.

        `projected[word]` is each token's share of the gates, forward and then backward.
        """
        units, order = self._units, np.argsort(-sentences.length, kind="stable")
        first, length = sentences.first[order], sentences.length[order]
        readout = np.eye(2 * units, dtype=np.float32) if readout is None else readout
        sessions, stages = self._sessions(), list(_stages(length))
        sentence = np.concatenate([np.tile(rows, len(steps)) for rows, steps in stages])
        step = np.concatenate([steps.repeat(len(rows)) for rows, steps in stages])
        first, left = first[sentence], length[sentence] - 1 - step
        table = projected.reshape(-1, 4 * units)  # a row for each word and direction

        def run(side: int, token: np.ndarray) -> np.ndarray:
            token[left < 0] = -1
            all_rows = 2 * word[token].astype(np.int64, copy=False) + side
            inputs = {"table": table, "readout": readout[side * units : (side + 1) * units]}
            outputs, done = [], 0
            for rows, steps in stages:
                if steps[0] == 0:
                    states = cells = np.zeros((len(rows), units), np.float32)
                size = len(steps) * len(rows)
                inputs["rows"] = all_rows[done : done + size].reshape(len(steps), -1)
                inputs["states"], inputs["cells"] = states[: len(rows)], cells[: len(rows)]
                states, cells, output = sessions[side].run(None, inputs)
                outputs.append(output.reshape(size, -1))
                done += size
            place = np.empty(len(word) + 1, np.intp)  # the last takes the padding's
            place[token] = np.arange(done)
            return np.concatenate(outputs).take(place[:-1], 0)

        total = run(0, first + step)
        total += run(1, first + left)
        return total


def _in_8_bits(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """A state lies between -1 and 1. Its scale is fixed, so the batch cannot change an answer."""
    scales = np.abs(matrix).max(0, initial=np.finfo(np.float32).eps) / _LARGEST_WEIGHT
    return {
        "recurrent": np.rint(matrix / scales).astype(np.int8),
        "scales": scales,
        "state_scale": np.array(1 / 127, np.float32),
        "state_zero": np.array(128, np.uint8),
    }


def _stages(length: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Covers sentences, which come longest first, with blocks of some sentences and some steps.

    A block that does not begin at step 0 goes on with the first sentences of the one before.
    """
    groups = -(-len(length) // _SENTENCES_AT_ONCE)
    for start, end in pairwise(len(length) * group // groups for group in range(groups + 1)):
        steps = np.arange(length[start])
        running = (-length[start:end]).searchsorted(-steps)
        while len(steps):
            rows = min(max(running[0], _FEWEST_ROWS), end - start)
            count = (running[0] - running).cumsum().searchsorted(_MOST_PADDING, "right")
            yield np.arange(start, start + rows), steps[:count]
            steps, running = steps[count:], running[count:]


@cache
def _product_session(dtype: str) -> Any:
    from onnx import parser

    return _session(parser.parse_model(_HEADER + _PRODUCT.format(type=dtype)))


def _session(model: Any, keeps_memory: bool = False) -> Any:
    """One that keeps its memory allocates faster, and holds its largest request's for good."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = options.enable_cpu_mem_arena = keeps_memory
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
