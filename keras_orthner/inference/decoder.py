"""CRFs over unpadded tokens: their best tags, and the probability of any span.

Tasks with equally many labels go through the loops together. Each has a copy of the N tokens, and
a span of the second task is N tokens further on.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from keras_orthner.inference import tags as iobes
from keras_orthner.inference.encoder import Weights
from keras_orthner.inference.ops import Array, Ops, Rows
from keras_orthner.inference.packing import longest_first, pack
from keras_orthner.inference.ranges import containing, ranges, starts_of
from keras_orthner.inference.text.sentences import Sentences

# Keeps every tag's weight above zero in float64, so that no step divides zero by zero.
LOWEST_SCORE = -200.0
# A step works on tags² numbers a sentence. Groups of sentences bound its time and memory.
_NUMBERS_AT_ONCE, _FEWEST_SENTENCES, _MOST_SENTENCES = 2**18, 16, 512
_LONG_SENTENCE = 48  # tokens
_FEW_TAGS = 9  # up to here, leaving out the forbidden transitions costs more than it saves
_NO_TAG = -1

# From the best score onward of each tag, that after each tag one token earlier.
# Both are [tasks * tags, sentences].
StepBack = Callable[[Array], Array]


class Spans(NamedTuple):
    """Mentions as tokens, in the order of the text."""

    first: Array
    last: Array
    label: Array  # a place in the task's labels


class Decoder:
    def __init__(self, ops: Ops, weights: Weights, tasks: Sequence[int]) -> None:
        bias, transitions, first, last = (
            np.stack([weights[f"crf_{task}_{part}"] for task in tasks])
            for part in ("bias", "transitions", "first", "last")
        )
        self._ops, self.tasks, self._bias = ops, tasks, ops.constant(bias.ravel())
        self.tags = tags = bias.shape[1]
        self._at_once = min(max(_NUMBERS_AT_ONCE // tags**2, _FEWEST_SENTENCES), _MOST_SENTENCES)
        penalties = iobes.penalties(tags)
        transitions = transitions + penalties.transitions
        first, last = first + penalties.first, last + penalties.last
        self._step_back = (_every_step if tags <= _FEW_TAGS else _valid_steps)(ops, transitions)
        self._last = ops.constant(last.reshape(-1, 1))
        # A row for each task and tag before, and for the sentence's start.
        self._entering = ops.constant(np.hstack([transitions, first[:, None]]).reshape(-1, tags))
        # Every task forward, and then every task backward.
        passing = np.vstack([transitions, transitions.transpose(0, 2, 1)])
        self._passing = ops.constant(np.exp(passing, dtype=np.float64))
        self._edges = ops.constant(np.exp(np.vstack([first, last]), dtype=np.float64))
        self._opens, self._closes = (
            ops.constant(iobes.has_role(tags, role, iobes.SINGLE))
            for role in (iobes.BEGIN, iobes.END)
        )

    def potentials(self, readout: Array) -> Array:
        """Tag scores [N, tasks * tags] from the states times the kernels, without boundaries."""
        return readout + self._bias

    def viterbi(self, potentials: Array, sentences: Sentences) -> Array:
        """The best valid tags [tasks * N]. The sentences cover every token."""
        ops, tasks, tags = self._ops, len(self.tasks), self.tags
        ordered, task_rows = longest_first(ops, sentences), ops.arange(tasks) * (tags + 1)

        def look_ahead(onward: Array, token: Array) -> tuple[Array, Array]:
            # With the sentences innermost, sums and maxima are vectorised.
            best = onward[:, : ops.size(token)] + ops.transpose(ops.take(potentials, token))
            return self._step_back(best), ops.transpose(best)

        def group(start: Array, end: Array) -> tuple[Array, Array]:
            length = ordered.length[start:end]
            packing = pack(ops, Sentences(ordered.first[start:end], length))
            # From the end backwards, so that the tags can then be chosen from the start.
            ends = self._last + ops.cast(ops.full([1, end - start], 0), ops.FLOAT)
            spec = Rows(ops.FLOAT, (tasks * tags,))
            best = ops.scan(look_ahead, ends, packing.backward, packing.running, spec)
            best = ops.reshape(best, [-1, tasks, tags])

            def choose(previous: Array, row: Array) -> tuple[Array, Array]:
                entering = ops.take(self._entering, previous[: ops.size(row)] + task_rows)
                tag = ops.argmax(entering + ops.take(best, row), 2)
                return tag, tag

            none = ops.full([end - start, tasks], tags)
            chosen = ops.scan(choose, none, packing.mirror, packing.running, tag_rows)
            return chosen, packing.forward

        tag_rows, edges = Rows(ops.INT, (tasks,)), self._groups(ordered.length)
        chosen = ops.unpermute(*ops.in_pieces(group, edges, tag_rows, Rows(ops.INT)))
        return ops.reshape(ops.transpose(chosen), [-1])

    def spans(self, tag: Array) -> Spans:
        ops = self._ops
        first, last = (ops.places(ops.take(role, tag)) for role in (self._opens, self._closes))
        return Spans(first, last, (ops.take(tag, first) - 1) // 4)

    def marginals(self, potentials: Array, sentences: Sentences, tag: Array) -> Array:
        """The probability of each of these [tasks * N] tags."""
        ops, count = self._ops, self._ops.size(tag)
        none = ops.full([count], _NO_TAG)
        return ops.cast(self._given(potentials, sentences, ops.arange(count), tag, none), ops.FLOAT)

    def probabilities(self, potentials: Array, sentences: Sentences, spans: Spans) -> Array:
        """That each span is exactly a mention of its label.

        The chain rule: the first tag's marginal, then each tag given the one before it.
        """
        ops = self._ops

        def compute() -> Array:
            token, span = ranges(ops, spans.first, spans.last - spans.first + 1)
            first, last, label = (ops.take(part, span) for part in spans)
            role = ops.where(
                token == first,
                ops.where(token == last, iobes.SINGLE, iobes.BEGIN),
                ops.where(token == last, iobes.END, iobes.INSIDE),
            )
            tag: Array = iobes.tag_id(label, role)
            previous = ops.where(token == first, _NO_TAG, ops.concat([tag[:1], tag[:-1]]))
            factor = self._given(potentials, sentences, token, tag, previous)
            return ops.cast(ops.segment_prod(factor, span, ops.size(spans.first)), ops.FLOAT)

        none = ops.constant(np.zeros(0, np.float32))
        return ops.cond(ops.size(spans.first) > 0, compute, lambda: none)

    def _given(
        self, potentials: Array, sentences: Sentences, token: Array, tag: Array, previous: Array
    ) -> Array:
        """That each token has its tag, given the previous one. Other sentences are skipped."""
        ops, tasks, tags = self._ops, len(self.tasks), self.tags
        task, token = token // ops.size(potentials), token % ops.size(potentials)
        home = containing(ops, sentences.first, token)
        step = token - ops.take(sentences.first, home)
        needed, home = ops.unique(home)
        order = ops.argsort(-ops.take(sentences.length, needed))
        sources, lengths = (ops.take(part, ops.take(needed, order)) for part in sentences)
        rank = ops.take(ops.unpermute(ops.arange(ops.size(order)), order), home)
        asked = ops.argsort(rank)
        ranks = ops.take(rank, asked)

        def group(start: Array, end: Array) -> tuple[Array]:
            length = lengths[start:end]
            source = ranges(ops, sources[start:end], length)[0]
            own = self._weights_of(ops.take(potentials, source))
            arrived, running = self._messages(own, length)
            within = ops.searchsorted(ranks, ops.concat([[start], [end]]))
            here = asked[within[0] : within[1]]
            at, its_task, before = (ops.take(part, here) for part in (step, task, previous))
            sentence = ops.take(rank, here) - start

            def message(step: Array, stack: Array) -> Array:
                row = 2 * tasks * ops.take(starts_of(ops, running), step) + sentence
                return ops.take(arrived, row + stack * ops.take(running, step))

            row = (ops.take(starts_of(ops, length), sentence) + at) * tasks + its_task
            onward = message(ops.take(length, sentence) - 1 - at, tasks + its_task)
            passing = ops.reshape(self._passing, [-1, tags])
            passed = ops.take(passing, its_task * tags + ops.maximum(before, 0))
            left = ops.where((before == _NO_TAG)[:, None], message(at, its_task), passed)
            joint = left * (ops.take(own, row) * onward)
            return (ops.take_each(joint, ops.take(tag, here)) / ops.reduce_sum(joint, 1),)

        found = ops.in_pieces(group, self._groups(lengths), Rows(ops.DOUBLE))[0]
        return ops.unpermute(found, asked)

    def _groups(self, length: Array) -> Array:
        """The edges of groups of sentences. A long one counts as several."""
        ops, tokens = self._ops, self._at_once * _LONG_SENTENCE
        before = starts_of(ops, ops.minimum(ops.maximum(length, _LONG_SENTENCE), tokens))
        starts = ops.searchsorted(before, ops.arange(0, before[-1] + 1, tokens))
        return ops.concat([starts, [ops.size(length)]])

    def _weights_of(self, potentials: Array) -> Array:
        """A row for each token and task, whose largest is 1."""
        ops = self._ops
        scores = ops.reshape(potentials, [-1, self.tags])
        shifted = scores - ops.reduce_max(ops.transpose(scores), 0)[:, None]
        return ops.exp(ops.cast(ops.maximum(shifted, LOWEST_SCORE), ops.DOUBLE))

    def _messages(self, own: Array, length: Array) -> tuple[Array, Array]:
        """Forward-backward over sentences that lie end to end, the longest first.

        It gives the weights that arrive at each token, each row on a scale of its own: by step,
        then by direction, task and sentence. It also gives each step's number of sentences.
        """
        ops, tasks, tags = self._ops, len(self.tasks), self.tags
        packing = pack(ops, Sentences(starts_of(ops, length), length))
        sides = (packing.forward, packing.backward)
        rows = ops.concat([tasks * token[:, None] + ops.arange(tasks) for token in sides], 1)
        total = ops.constant(np.ones((2 * tasks, tags, tags)))

        def step(state: Array, rows: Array) -> tuple[Array, Array]:
            arriving = state[:, : ops.size(rows)]
            leaving = ops.matmul(arriving * ops.take(own, ops.transpose(rows)), self._passing)
            return leaving / ops.matmul(leaving, total), ops.reshape(arriving, [-1, tags])

        start = ops.take(self._edges, ops.arange(2 * tasks)[:, None] + 0 * length)
        arrived = ops.scan(step, start, rows, packing.running, Rows(ops.DOUBLE, (tags,)))
        return arrived, packing.running


def _every_step(ops: Ops, transitions: np.ndarray) -> StepBack:
    tasks, tags, _ = transitions.shape
    scores = ops.constant(transitions[..., None])

    def step_back(best: Array) -> Array:
        options = scores + ops.reshape(best, [tasks, 1, tags, -1])
        return ops.reshape(ops.reduce_max(options, 2), [tasks * tags, -1])

    return step_back


def _valid_steps(ops: Ops, transitions: np.ndarray) -> StepBack:
    """Inside a mention a tag has two successors of its own. The other tags all have the same."""
    tasks, tags, _ = transitions.shape
    allowed, task = iobes.penalties(tags).transitions == 0, np.arange(tasks)
    stays_open = iobes.has_role(tags, iobes.BEGIN, iobes.INSIDE)
    inner, outer = np.flatnonzero(stays_open), np.flatnonzero(~stays_open)
    continuing = allowed[inner].nonzero()[1].reshape(-1, 2).T
    opening = np.flatnonzero(allowed[iobes.OUTSIDE])[:, None]
    kinds = []
    for before, after in ((inner, continuing), (outer, opening)):
        scores = transitions[task, before[:, None], after[..., None]]  # [after, before, task]
        kinds.append(tuple(map(ops.constant, (scores[..., None], task * tags + after[..., None]))))
    order = ops.constant((task * tags + np.concatenate([inner, outer])[:, None]).ravel().argsort())

    def step_back(best: Array) -> Array:
        found = [ops.reduce_max(scores + ops.take(best, rows), 0) for scores, rows in kinds]
        return ops.take(ops.reshape(ops.concat(found), [tasks * tags, -1]), order)

    return step_back
