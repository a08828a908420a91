"""The operations as TensorFlow's core ops. `numpy_ops` says what each does."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from keras_orthner.inference.ops import Array, Rows, Spelling
from keras_orthner.inference.ops.tensorflow_lstm import PackedBiLSTM
from keras_orthner.runtime import import_tensorflow

tf = import_tensorflow()
State = tuple[Array, ...]

INT, LONG, FLOAT, DOUBLE = tf.int32, tf.int64, tf.float32, tf.float64

arange, where, cast, cond, matmul = tf.range, tf.where, tf.cast, tf.cond, tf.matmul
minimum, maximum, exp, log, tanh = tf.minimum, tf.maximum, tf.exp, tf.math.log, tf.tanh
reshape, transpose, cumsum, take = tf.reshape, tf.transpose, tf.cumsum, tf.gather
reduce_sum, reduce_max, reduce_min = tf.reduce_sum, tf.reduce_max, tf.reduce_min
reduce_any, reduce_all = tf.reduce_any, tf.reduce_all
searchsorted, unique = tf.searchsorted, tf.unique
segment_sum, segment_prod = tf.math.unsorted_segment_sum, tf.math.unsorted_segment_prod
segment_min, sorted_segment_max = tf.math.unsorted_segment_min, tf.math.unsorted_segment_max


def constant(values: Any) -> Array:
    """A variable stays one, so that the graph reads it where it lies."""
    return values if isinstance(values, tf.Variable) else tf.constant(values)


def full(shape: Sequence[Any], value: Any) -> Array:
    return tf.fill(shape, value)


def concat(parts: Sequence[Array], axis: int = 0) -> Array:
    return tf.concat(list(parts), axis)


def size(values: Array) -> Array:
    return tf.size(values) if values.shape.rank == 1 else tf.shape(values)[0]


def width(matrix: Array) -> Array:
    return tf.shape(matrix)[1]


def argmax(values: Array, axis: int) -> Array:
    return tf.argmax(values, axis, INT)


def take_nearest(values: Array, rows: Array) -> Array:
    return tf.gather(values, tf.minimum(tf.maximum(rows, 0), size(values) - 1))


def put(values: Array, at: Array, new: Array) -> Array:
    return tf.tensor_scatter_nd_update(values, at[:, None], new)


def take_each(matrix: Array, columns: Array) -> Array:
    return tf.gather(matrix, columns, batch_dims=1)


def places(flags: Array) -> Array:
    return tf.cast(tf.reshape(tf.where(flags), [-1]), INT)


def repeat_index(counts: Array) -> Array:
    # `tf.repeat` does this with far more work.
    ends = tf.cumsum(counts)
    marks = tf.scatter_nd(ends[:, None], tf.ones_like(ends), [tf.reduce_sum(counts) + 1])
    return tf.cumsum(marks[:-1])


def argsort(values: Array) -> Array:
    return tf.math.top_k(-values, tf.size(values)).indices


def unpermute(values: Array, rows: Array) -> Array:
    return tf.gather(values, tf.math.invert_permutation(rows))


def scan(
    step: Callable[[Any, Array], tuple[Any, Array]],
    state: Any,
    rows: Array,
    counts: Array,
    output: Rows,
) -> Array:
    steps = tf.size(counts)
    pieces = _pieces(Rows(rows.dtype, tuple(rows.shape[1:])), steps).split(rows, counts)

    def body(t: Array, state: Any, outputs: Any) -> tuple[Any, ...]:
        state, result = step(state, pieces.read(t))
        return t + 1, state, outputs.write(t, result)

    shapes = tf.nest.map_structure(lambda part: tf.TensorShape([None] * part.shape.rank), state)
    *_, outputs = tf.while_loop(
        lambda t, *_: t < steps,
        body,
        (0, state, _pieces(output, steps)),
        (tf.TensorShape([]), shapes, tf.TensorShape(None)),
        parallel_iterations=1,
    )
    return outputs.concat()


def in_pieces(work: Callable[[Array, Array], State], edges: Array, *outputs: Rows) -> State:
    count = tf.size(edges) - 1

    def body(piece: Array, arrays: list[Any]) -> tuple[Any, ...]:
        results = work(edges[piece], edges[piece + 1])
        return piece + 1, [a.write(piece, r) for a, r in zip(arrays, results, strict=True)]

    arrays = [_pieces(rows, count) for rows in outputs]
    _, arrays = tf.while_loop(
        lambda piece, _: piece < count, body, (0, arrays), parallel_iterations=1
    )
    return tuple(array.concat() for array in arrays)


def _pieces(rows: Rows, count: Array) -> Any:
    return tf.TensorArray(rows.dtype, count, infer_shape=False, element_shape=[None, *rows.shape])


def spell(strings: Array) -> Spelling:
    edges, codes = tf.raw_ops.UnicodeDecode(input=strings, input_encoding="UTF-8")
    return Spelling(codes, tf.cast(edges[1:] - edges[:-1], INT))


def write(spelling: Spelling) -> Array:
    edges = tf.cast(tf.concat([[0], tf.cumsum(spelling.lengths)], 0), LONG)
    return tf.raw_ops.UnicodeEncode(
        input_values=spelling.codes, input_splits=edges, output_encoding="UTF-8"
    )


def unique_pieces(codes: Array, start: Array, end: Array) -> tuple[Array, Array]:
    # Cutting one string by bytes is far faster than writing each piece.
    whole = write(Spelling(codes, tf.size(codes)[None]))[0]
    wide = places(codes > 0x7F)
    # Measured, since some releases write a noncharacter as U+FFFD.
    sizes = tf.strings.length(write(Spelling(tf.gather(codes, wide), tf.ones_like(wide))))
    extra = tf.concat([[0], tf.cumsum(sizes - 1)], 0)
    first, last = (at + tf.gather(extra, tf.searchsorted(wide, at)) for at in (start, end))
    strings, place = tf.unique(tf.strings.substr(whole, first, last - first))
    return strings, place


def is_among(strings: Array, wanted: Collection[str]) -> Array:
    return tf.strings.regex_full_match(strings, "|".join(map(re.escape, sorted(wanted))))


def Table(strings: Sequence[str], first: int, absent: int) -> Any:
    # TensorFlow refuses an empty table.
    numbers = tf.range(first, first + len(strings)) if strings else [absent]
    entries = tf.lookup.KeyValueTensorInitializer(list(strings) or [""], numbers)
    return tf.lookup.StaticHashTable(entries, absent)


def Dense(matrix: np.ndarray) -> Callable[[Array, Array, Array], Array]:
    kernel = tf.constant(matrix)
    return lambda left, table, rows: tf.matmul(left, kernel) + tf.gather(table, rows)


class BiLSTM(PackedBiLSTM):
    def __init__(self, recurrent: np.ndarray) -> None:
        super().__init__(sys.modules[__name__], recurrent)
