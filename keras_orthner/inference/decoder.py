"""One task's CRF over unpadded tokens: its best tags, and the probability of any span."""

from __future__ import annotations

from typing import NamedTuple

import tensorflow as tf

from keras_orthner.inference import tags as iobes
from keras_orthner.inference.encoder import Weights
from keras_orthner.inference.packing import (
    Packing,
    State,
    even_edges,
    in_pieces,
    longest_first,
    pack,
    repeat_index,
    scan,
    unpermute,
)
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tokens import places

# Keeps every tag's weight above zero in float64, so that no step divides zero by zero.
_LOWEST_SCORE = -200.0
# A step of Viterbi holds tags² numbers a sentence. With more tags than this, it goes in pieces.
_FEW_TAGS = 21
_NUMBERS_AT_ONCE = 2**20


class Spans(NamedTuple):
    """Mentions as tokens, in the order of the text."""

    first: tf.Tensor
    last: tf.Tensor
    label: tf.Tensor  # a place in the task's labels


class Messages(NamedTuple):
    """The forward-backward pass, as [tokens, tags] weights, each row on a scale of its own."""

    left: tf.Tensor  # of all that comes before the token
    onward: tf.Tensor  # of the token and all that follows

    def marginal(self, tag: tf.Tensor) -> tf.Tensor:
        joint = self.left * self.onward
        return tf.gather(joint, tag, batch_dims=1) / tf.reduce_sum(joint, 1)


class Decoder:
    def __init__(self, weights: Weights, task: int) -> None:
        def weight(part: str) -> tf.Tensor:
            return tf.identity(weights[f"crf_{task}_{part}"])

        self.kernel, self._bias = weight("kernel"), weight("bias")
        self._tags = self.kernel.shape[1]
        penalties = iobes.penalties(self._tags)
        self._transitions = weight("transitions") + penalties.transitions
        self._first, self._last = weight("first") + penalties.first, weight("last") + penalties.last

    def potentials(self, readout: tf.Tensor) -> tf.Tensor:
        """Tag scores [N, K] from the states times `kernel`; the boundaries are not in them."""
        return tf.nn.bias_add(readout, self._bias)

    def viterbi(self, potentials: tf.Tensor, packing: Packing) -> tf.Tensor:
        """The best valid tags [N]. The packing covers every token."""
        tags, sentences = self._tags, packing.running[0]

        spec = tf.TensorSpec([None, tags])

        def step_back(best: tf.Tensor) -> State:
            # With the sentences innermost, the sum and the maximum are vectorised.
            options = self._transitions[:, :, None] + tf.transpose(best)[None]
            return (tf.transpose(tf.reduce_max(options, 1)),)

        def look_ahead(state: State, token: tf.Tensor) -> tuple[State, tf.Tensor]:
            best = state[0][: tf.size(token)] + tf.gather(potentials, token)
            if tags <= _FEW_TAGS:
                return step_back(best), best
            edges = even_edges(tf.size(token), max(_NUMBERS_AT_ONCE // tags**2, 1))
            return in_pieces(lambda start, end: step_back(best[start:end]), edges, spec), best

        # From the end backwards, so that the tags can then be chosen from the start.
        ends = tf.tile(self._last[None], [sentences, 1])
        best_onward = unpermute(
            scan(look_ahead, (ends,), packing.backward, packing.running, spec), packing.backward
        )
        entering = tf.concat([self._transitions, self._first[None]], 0)

        def choose(state: State, token: tf.Tensor) -> tuple[State, tf.Tensor]:
            scores = tf.gather(entering, state[0][: tf.size(token)]) + tf.gather(best_onward, token)
            tag = tf.argmax(scores, 1, tf.int32)
            return (tag,), tag

        start, ids = tf.fill([sentences], tags), tf.TensorSpec([None], tf.int32)
        chosen = scan(choose, (start,), packing.forward, packing.running, ids)
        return unpermute(chosen, packing.forward)

    def spans(self, tag: tf.Tensor) -> Spans:
        at = places(tag != iobes.OUTSIDE)
        inside = tf.gather(tag, at)
        first, last = (
            tf.gather(at, places(tf.gather(iobes.has_role(self._tags, role, iobes.SINGLE), inside)))
            for role in (iobes.BEGIN, iobes.END)
        )
        return Spans(first, last, (tf.gather(tag, first) - 1) // 4)

    def messages(self, potentials: tf.Tensor, packing: Packing) -> Messages:
        tags = self._tags
        shifted = potentials - tf.reduce_max(potentials, 1, keepdims=True)
        own = _weights(tf.maximum(shifted, _LOWEST_SCORE))
        passing = _weights(tf.stack([self._transitions, tf.transpose(self._transitions)]))
        total = tf.ones([tags, tags], tf.float64)

        def step(state: State, token: tf.Tensor) -> tuple[State, tf.Tensor]:
            token = tf.reshape(token, [2, -1])
            arriving = tf.slice(state[0], [0, 0, 0], [2, tf.shape(token)[1], tags])
            leaving = tf.reshape(tf.matmul(arriving * tf.gather(own, token), passing), [-1, tags])
            leaving = tf.reshape(leaving / tf.matmul(leaving, total), [2, -1, tags])
            return (leaving,), tf.reshape(arriving, [-1, tags])

        slots = packing.slots()
        edges = _weights(tf.stack([self._first, self._last]))
        start = tf.tile(edges[:, None], [1, packing.running[0], 1])
        spec = tf.TensorSpec([None, tags], tf.float64)
        arrived = unpermute(scan(step, (start,), slots // 2, 2 * packing.running, spec), slots)
        left, right = tf.split(tf.reshape(arrived, [-1, 2 * tags]), 2, 1)
        return Messages(left, own * right)

    def probabilities(self, potentials: tf.Tensor, sentences: Sentences, spans: Spans) -> tf.Tensor:
        """That each span is exactly a mention of its label. Only their sentences are computed."""

        def compute() -> tf.Tensor:
            home = tf.searchsorted(sentences.first, spans.first, side="right") - 1
            needed, place = tf.unique(home)
            length = tf.gather(sentences.length, needed)
            first = tf.cumsum(length, exclusive=True)
            shift = tf.gather(sentences.first, needed) - first
            token = tf.range(tf.reduce_sum(length)) + tf.gather(shift, repeat_index(length))
            packing = pack(longest_first(Sentences(first, length)))
            shift = tf.gather(shift, place)
            return self._span_probabilities(
                self.messages(tf.gather(potentials, token), packing),
                Spans(spans.first - shift, spans.last - shift, spans.label),
            )

        return tf.cond(tf.size(spans.first) > 0, compute, lambda: tf.zeros([0]))

    def _span_probabilities(self, messages: Messages, spans: Spans) -> tf.Tensor:
        """The chain rule: the first tag's marginal, then each tag given the one before it."""
        token, tag, span = tag_spans(spans)
        opens = token == tf.gather(spans.first, span)
        previous = tf.gather(_weights(self._transitions), tf.roll(tag, 1, 0))
        given = tf.where(opens[:, None], tf.gather(messages.left, token), previous)
        factor = Messages(given, tf.gather(messages.onward, token)).marginal(tag)
        return tf.cast(
            tf.math.unsorted_segment_prod(factor, span, tf.size(spans.first)), tf.float32
        )


def tag_spans(spans: Spans) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Every token of the spans, its tag, and the span that it is in."""
    length = spans.last - spans.first + 1
    span = repeat_index(length)
    first, last, label = (tf.gather(part, span) for part in spans)
    token = first + tf.range(tf.size(span)) - tf.gather(tf.cumsum(length, exclusive=True), span)
    role = tf.where(
        token == first,
        tf.where(token == last, iobes.SINGLE, iobes.BEGIN),
        tf.where(token == last, iobes.END, iobes.INSIDE),
    )
    return token, iobes.tag_id(label, role), span


def _weights(scores: tf.Tensor) -> tf.Tensor:
    return tf.exp(tf.cast(scores, tf.float64))
