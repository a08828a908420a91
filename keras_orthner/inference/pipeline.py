"""A model's whole way from tokens to mentions."""

from __future__ import annotations

from functools import partial
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np

from keras_orthner.inference.abbreviations import Abbreviations, find_abbreviations
from keras_orthner.inference.decoder import Decoder, Spans
from keras_orthner.inference.document_rules import apply_document_rules, span_order
from keras_orthner.inference.encoder import Encoder, Project
from keras_orthner.inference.ops import Array, Ops
from keras_orthner.inference.ranges import containing, count_in, starts_of
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.sentences import Sentences, split_sentences
from keras_orthner.inference.text.tokens import Tokens
from keras_orthner.inference.text.words import WordLookup
from keras_orthner.stored.model import TrainedModel

# The last text of every request, dropped from its answer, since several ops refuse empty arrays.
FILLER = "."


class Mentions(NamedTuple):
    """By text, then by start, then by end. Offsets count in the untouched texts, end to end."""

    count: Array  # of each text but the filler
    start: Array
    end: Array
    text_origin: Array  # where the mention's text begins
    label: Array  # a place in the model's labels
    score: Array


class Pipeline:
    def __init__(self, ops: Ops, model: TrainedModel) -> None:
        self._ops, self._model, tasks = ops, model, range(len(model.config.tasks))
        self.characters = Characters(ops, model.text_rules)
        self.lookup = WordLookup(self.characters, model.vocabularies)
        self.encoder = Encoder(ops, model.config, model.weights)
        alike = groupby(tasks, lambda task: len(model.config.tasks[task].labels))
        self.decoders = [Decoder(ops, model.weights, list(together)) for _, together in alike]
        lines = model.calibrations or [Calibration()] * len(tasks)
        self._slopes = ops.constant(np.array([line.slope for line in lines], np.float32))
        self._intercepts = ops.constant(np.array([line.intercept for line in lines], np.float32))
        self.readout = ops.constant(np.hstack([model.weights[f"crf_{t}_kernel"] for t in tasks]))

    def project(self, words: Array) -> Array:
        return self.encoder.project(self.lookup(words))

    def readouts(self, words: Array, word: Array, sentences: Sentences, project: Project) -> Array:
        """The tokens' states times the CRFs' kernels. `project` is given strings."""

        def project_chosen(chosen: Array) -> tuple[Array, Array]:
            return project(self._ops.take(words, chosen))

        return self.encoder(project_chosen, word, sentences, self.readout)

    def potentials(self, readouts: Array) -> list[Array]:
        """For each decoder."""
        edges = accumulate((len(each.tasks) * each.tags for each in self.decoders), initial=0)
        return [
            decoder.potentials(readouts[:, start:end])
            for decoder, (start, end) in zip(self.decoders, pairwise(edges), strict=True)
        ]

    def mentions(self, tokens: Tokens, project: Project) -> Mentions:
        ops, model, count = self._ops, self._model, self._ops.size(tokens.word)
        sentences = split_sentences(self.characters, tokens)
        readouts = self.readouts(tokens.words, tokens.word, sentences, project)
        if model.document_rules:
            abbreviations = find_abbreviations(self.characters, tokens, sentences)

        found, labels_before = [], 0
        for decoder, potentials in zip(self.decoders, self.potentials(readouts), strict=True):
            labels = len(model.config.tasks[decoder.tasks[0]].labels)
            spans = decoder.spans(decoder.viterbi(potentials, sentences))
            probabilities = partial(decoder.probabilities, potentials, sentences)
            if model.document_rules:
                copies = _copies(ops, len(decoder.tasks), tokens, sentences, abbreviations)
                spans, probability = apply_document_rules(
                    ops, *copies, spans, labels, probabilities
                )
            else:
                probability = probabilities(spans)
            copy = spans.first // count
            task = copy + decoder.tasks[0]
            calibration = Calibration(
                ops.take(self._slopes, task), ops.take(self._intercepts, task)
            )
            label = spans.label + copy * labels + labels_before
            found.append(
                (spans.first % count, spans.last % count, label, calibration(ops, probability))
            )
            labels_before += len(decoder.tasks) * labels
        *columns, score = map(ops.concat, zip(*found, strict=True))
        return _located(ops, tokens, Spans(*columns), score)


def _copies(
    ops: Ops, times: int, tokens: Tokens, sentences: Sentences, abbreviations: Abbreviations
) -> tuple[Tokens, Sentences, Abbreviations]:
    """As if the request held its texts that many times. Origins are left as they are."""
    if times == 1:
        return tokens, sentences, abbreviations

    def shifted(places: Array, distance: Array) -> Array:
        return ops.reshape(ops.arange(times)[:, None] * distance + places, [-1])

    characters, count = ops.size(tokens.codes), ops.size(tokens.word)
    return (
        tokens._replace(
            codes=ops.concat([tokens.codes] * times),
            start=shifted(tokens.start, characters),
            end=shifted(tokens.end, characters),
            word=shifted(tokens.word, ops.size(tokens.words)),
            words=ops.concat([tokens.words] * times),
            text_start=shifted(tokens.text_start, characters),
        ),
        Sentences(shifted(sentences.first, count), ops.concat([sentences.length] * times)),
        Abbreviations(*(shifted(edge, count) for edge in abbreviations)),
    )


def _located(ops: Ops, tokens: Tokens, spans: Spans, score: Array) -> Mentions:
    order = ops.argsort(spans.label)  # two tasks may find the same span
    order = ops.take(order, ops.argsort(ops.take(span_order(ops, spans), order)))
    first, last, label, score = (ops.take(part, order) for part in (*spans, score))
    start, end = ops.take(tokens.start, first), ops.take(tokens.end, last)
    text = containing(ops, tokens.text_start, start)
    count = count_in(ops, text, ops.size(tokens.text_start))[:-1]
    start, end = ops.take(tokens.origin, start), ops.take(tokens.origin, end)
    return Mentions(count, start, end, ops.take(tokens.text_origin, text), label, score)


def row_places(ops: Ops, counts: Array, width: Array) -> Array:
    """Lays flat values out as rows of these counts: each cell's place from 1, or 0 for padding."""
    column = ops.arange(width)
    return ops.where(column < counts[:, None], starts_of(ops, counts)[:, None] + column + 1, 0)
