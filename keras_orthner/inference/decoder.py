"""One task's CRF over unpadded tokens: its best tags, and the probability of any span."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from keras_orthner.inference import tags as iobes
from keras_orthner.inference.encoder import Weights
from keras_orthner.inference.ops import Array, Ops, Rows
from keras_orthner.inference.packing import Packing, even_edges, longest_first, pack, slots_of
from keras_orthner.inference.ranges import containing, ranges, starts_of
from keras_orthner.inference.text.sentences import Sentences

# Keeps every tag's weight above zero in float64, so that no step divides zero by zero.
LOWEST_SCORE = -200.0
# A step of Viterbi holds tags² numbers a sentence. With more tags than this, it goes in pieces.
_FEW_TAGS = 25
_NUMBERS_AT_ONCE = 2**20


class Spans(NamedTuple):
    """Mentions as tokens, in the order of the text."""

    first: Array
    last: Array
    label: Array  # a place in the task's labels


class Messages(NamedTuple):
    """The forward-backward pass, as [tokens, tags] weights, each row on a scale of its own."""

    left: Array  # of all that comes before the token
    onward: Array  # of the token and all that follows


class Decoder:
    def __init__(self, ops: Ops, weights: Weights, task: int) -> None:
        bias, transitions, first, last = (
            weights[f"crf_{task}_{part}"] for part in ("bias", "transitions", "first", "last")
        )
        self._ops, self.tags, self._bias = ops, len(bias), ops.constant(bias)
        penalties = iobes.penalties(self.tags)
        transitions = transitions + penalties.transitions
        first, last = first + penalties.first, last + penalties.last
        self._transitions, self._last = ops.constant(transitions[:, :, None]), ops.constant(last)
        self._entering = ops.constant(np.vstack([transitions, first]))
        # Forward, and then backward.
        self._passing = ops.constant(np.exp([transitions, transitions.T], dtype=np.float64))
        self._edges = ops.constant(np.exp([first, last], dtype=np.float64))
        self._opens, self._closes = (
            ops.constant(iobes.has_role(self.tags, role, iobes.SINGLE))
            for role in (iobes.BEGIN, iobes.END)
        )

    def potentials(self, readout: Array) -> Array:
        """Tag scores [N, K] from the states times the kernel; the boundaries are not in them."""
        return readout + self._bias

    def viterbi(self, potentials: Array, packing: Packing) -> Array:
        """The best valid tags [N]. The packing covers every token."""
        ops, tags, sentences = self._ops, self.tags, packing.running[0]
        spec = Rows(ops.FLOAT, (tags,))

        def step_back(best: Array) -> tuple[Array]:
            # With the sentences innermost, the sum and the maximum are vectorised.
            return (ops.transpose(ops.reduce_max(self._transitions + ops.transpose(best), 1)),)

        def look_ahead(onward: Array, token: Array) -> tuple[Array, Array]:
            best = onward[: ops.size(token)] + ops.take(potentials, token)
            if tags <= _FEW_TAGS:
                return step_back(best)[0], best
            edges = even_edges(ops, ops.size(token), max(_NUMBERS_AT_ONCE // tags**2, 1))
            return ops.in_pieces(lambda a, b: step_back(best[a:b]), edges, spec)[0], best

        # From the end backwards, so that the tags can then be chosen from the start.
        ends = ops.take(self._last[None], ops.full([sentences], 0))
        best_onward = ops.scan(look_ahead, ends, packing.backward, packing.running, spec)
        best_onward = ops.unpermute(best_onward, packing.backward)

        def choose(previous: Array, token: Array) -> tuple[Array, Array]:
            entering = ops.take(self._entering, previous[: ops.size(token)])
            tag = ops.argmax(entering + ops.take(best_onward, token), 1)
            return tag, tag

        start = ops.full([sentences], tags)
        chosen = ops.scan(choose, start, packing.forward, packing.running, Rows(ops.INT))
        return ops.unpermute(chosen, packing.forward)

    def spans(self, tag: Array) -> Spans:
        ops = self._ops
        first, last = (ops.places(ops.take(role, tag)) for role in (self._opens, self._closes))
        return Spans(first, last, (ops.take(tag, first) - 1) // 4)

    def messages(self, potentials: Array, packing: Packing) -> Messages:
        ops, tags = self._ops, self.tags
        shifted = potentials - ops.reduce_max(ops.transpose(potentials), 0)[:, None]
        own = ops.exp(ops.cast(ops.maximum(shifted, LOWEST_SCORE), ops.DOUBLE))
        total = ops.constant(np.ones((tags, tags)))

        def step(state: Array, token: Array) -> tuple[Array, Array]:
            arriving = state[:, : ops.size(token) // 2]
            here = ops.reshape(ops.take(own, token), [2, -1, tags])
            leaving = ops.reshape(ops.matmul(arriving * here, self._passing), [-1, tags])
            leaving = ops.reshape(leaving / ops.matmul(leaving, total), [2, -1, tags])
            return leaving, ops.reshape(arriving, [-1, tags])

        slots, sentences = slots_of(ops, packing), packing.running[0]
        start = ops.take(self._edges, ops.arange(2)[:, None] + ops.full([sentences], 0))
        arrived = ops.scan(step, start, slots // 2, 2 * packing.running, Rows(ops.DOUBLE, (tags,)))
        both = ops.reshape(ops.unpermute(arrived, slots), [-1, 2 * tags])
        return Messages(both[:, :tags], own * both[:, tags:])

    def marginal(self, messages: Messages, tag: Array) -> Array:
        joint = messages.left * messages.onward
        return self._ops.take_each(joint, tag) / self._ops.reduce_sum(joint, 1)

    def probabilities(self, potentials: Array, sentences: Sentences, spans: Spans) -> Array:
        """That each span is exactly a mention of its label. Only their sentences are computed."""
        ops = self._ops

        def compute() -> Array:
            needed, place = ops.unique(containing(ops, sentences.first, spans.first))
            source, length = (ops.take(part, needed) for part in sentences)
            first = starts_of(ops, length)
            packing = pack(ops, longest_first(ops, Sentences(first, length)))
            shift = ops.take(source - first, place)
            return self._span_probabilities(
                self.messages(ops.take(potentials, ranges(ops, source, length)[0]), packing),
                Spans(spans.first - shift, spans.last - shift, spans.label),
            )

        none = ops.constant(np.zeros(0, np.float32))
        return ops.cond(ops.size(spans.first) > 0, compute, lambda: none)

    def _span_probabilities(self, messages: Messages, spans: Spans) -> Array:
        """The chain rule: the first tag's marginal, then each tag given the one before it."""
        ops = self._ops
        token, span = ranges(ops, spans.first, spans.last - spans.first + 1)
        first, last, label = (ops.take(part, span) for part in spans)
        role = ops.where(
            token == first,
            ops.where(token == last, iobes.SINGLE, iobes.BEGIN),
            ops.where(token == last, iobes.END, iobes.INSIDE),
        )
        tag: Array = iobes.tag_id(label, role)
        previous = ops.take(self._passing[0], ops.concat([tag[:1], tag[:-1]]))
        given = ops.where((token == first)[:, None], ops.take(messages.left, token), previous)
        factor = self.marginal(Messages(given, ops.take(messages.onward, token)), tag)
        return ops.cast(ops.segment_prod(factor, span, ops.size(spans.first)), ops.FLOAT)
