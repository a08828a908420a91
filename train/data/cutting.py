"""Runs the text rules over Python strings, for the parts of training that work in Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_orthner.inference.text.sentences import split_sentences
from keras_orthner.inference.text.tokens import text_of, tokenize
from keras_orthner.inference.text.words import word_keys

_CHARACTERS_PER_CALL = 500_000


class CutText(NamedTuple):
    """One text's tokens, with offsets into it."""

    text: str
    start: list[int]
    end: list[int]
    keys: list[str]  # as word vectors are stored
    firsts: list[int]  # the first token of each sentence

    def sentences(self) -> Iterator[slice]:
        """Each sentence, as a slice of the tokens."""
        return map(slice, self.firsts, [*self.firsts[1:], len(self.start)])


def cut(texts: Iterable[str]) -> Iterator[CutText]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= _CHARACTERS_PER_CALL:
            yield from _cut_batch(batch)
            batch, size = [], 0
    if batch:
        yield from _cut_batch(batch)


def _cut_batch(texts: list[str]) -> Iterator[CutText]:
    # A lone surrogate becomes "?", which keeps every offset.
    encoded = np.array([text.encode(errors="replace") for text in texts], object)
    row, start, end, word, keys, firsts = (tensor.numpy() for tensor in _cut(encoded))
    keys = np.array([key.decode() for key in keys], object)[word]
    edges = np.searchsorted(row, np.arange(len(texts) + 1))
    sentence_edges = np.searchsorted(firsts, edges)
    for index, text in enumerate(texts):
        own = slice(edges[index], edges[index + 1])
        own_firsts = firsts[sentence_edges[index] : sentence_edges[index + 1]] - own.start
        yield CutText(
            text, start[own].tolist(), end[own].tolist(), keys[own].tolist(), own_firsts.tolist()
        )


@tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
def _cut(texts: tf.Tensor) -> tuple[tf.Tensor, ...]:
    tokens = tokenize(texts)
    row = text_of(tokens, tokens.start)
    origin = tf.gather(tokens.text_start, row)
    keys, firsts = word_keys(tokens.words), split_sentences(tokens).first
    return row, tokens.start - origin, tokens.end - origin, tokens.word, keys, firsts
