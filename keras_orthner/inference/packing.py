"""Steps through many sentences at once, from both ends, with no padding.

Sentences are sorted by length, so those still running at a step are always the first few.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from keras_orthner.inference.text.sentences import Sentences

State = tuple[tf.Tensor, ...]


class Packing(NamedTuple):
    running: tf.Tensor  # [steps], how many sentences have a token there
    forward: tf.Tensor  # the tokens by step, and within a step by sentence
    backward: tf.Tensor  # the same, counted from each sentence's end

    def slots(self) -> tf.Tensor:
        """2 * token + direction, by step, then by direction, then by sentence."""
        step = repeat_index(self.running)
        ahead = tf.range(tf.size(step)) + tf.gather(tf.cumsum(self.running, exclusive=True), step)
        behind = ahead + tf.gather(self.running, step)
        return tf.dynamic_stitch([ahead, behind], [2 * self.forward, 2 * self.backward + 1])


def repeat_index(counts: tf.Tensor) -> tf.Tensor:
    """[2, 0, 1] gives [0, 0, 2]. `tf.repeat` does this with far more work."""
    ends = tf.cumsum(counts)
    marks = tf.scatter_nd(ends[:, None], tf.ones_like(ends), [tf.reduce_sum(counts) + 1])
    return tf.cumsum(marks[:-1])


def longest_first(sentences: Sentences) -> Sentences:
    length, order = tf.math.top_k(sentences.length, tf.size(sentences.length))
    return Sentences(tf.gather(sentences.first, order), length)


def pack(sentences: Sentences) -> Packing:
    """The sentences must come longest first, and there must be one."""
    running = tf.searchsorted(-sentences.length, -tf.range(sentences.length[0]))
    step = repeat_index(running)
    sentence = tf.range(tf.size(step)) - tf.gather(tf.cumsum(running, exclusive=True), step)
    first = tf.gather(sentences.first, sentence)
    return Packing(running, first + step, first + tf.gather(sentences.length, sentence) - 1 - step)


def scan(
    step: Callable[[State, tf.Tensor], tuple[State, tf.Tensor]],
    state: State,
    rows: tf.Tensor,
    counts: tf.Tensor,
    output: tf.TensorSpec,
) -> tf.Tensor:
    """Call `step(state, rows of the step)` for each of `counts`, and join its outputs."""
    steps = tf.size(counts)
    pieces = tf.TensorArray(rows.dtype, steps, infer_shape=False, element_shape=[None])
    pieces = pieces.split(rows, counts)

    def body(t: tf.Tensor, state: State, outputs: tf.TensorArray) -> tuple[Any, ...]:
        state, result = step(state, pieces.read(t))
        return t + 1, state, outputs.write(t, result)

    outputs = tf.TensorArray(output.dtype, steps, infer_shape=False, element_shape=output.shape)
    shapes = tuple(tf.TensorShape([None] * part.shape.rank) for part in state)
    *_, outputs = tf.while_loop(
        lambda t, *_: t < steps,
        body,
        (0, state, outputs),
        (tf.TensorShape([]), shapes, tf.TensorShape(None)),
        parallel_iterations=1,
    )
    return outputs.concat()


def in_pieces(
    work: Callable[[tf.Tensor, tf.Tensor], State], edges: tf.Tensor, *outputs: tf.TensorSpec
) -> State:
    """Join `work(start, end)` over consecutive `edges`. Pieces bound memory, and fit a cache."""
    count = tf.size(edges) - 1

    def body(piece: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple[Any, ...]:
        results = work(edges[piece], edges[piece + 1])
        return piece + 1, [a.write(piece, r) for a, r in zip(arrays, results, strict=True)]

    arrays = [
        tf.TensorArray(spec.dtype, count, infer_shape=False, element_shape=spec.shape)
        for spec in outputs
    ]
    _, arrays = tf.while_loop(
        lambda piece, _: piece < count, body, (0, arrays), parallel_iterations=1
    )
    return tuple(array.concat() for array in arrays)


def even_edges(count: tf.Tensor, size: int) -> tf.Tensor:
    return tf.concat([tf.range(0, count, size), [count]], 0)


def unpermute(values: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    """Put `values[i]` at `places[i]`, which must name every place once."""
    return tf.gather(values, tf.math.invert_permutation(places))
