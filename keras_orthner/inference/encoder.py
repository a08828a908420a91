"""The network up to its CRFs, arranged for tagging. It equals the Keras model without dropout.

All four inputs depend on the word alone, so the LSTM's input projection, most of its work,
is computed once per distinct word.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from keras_orthner.inference.ops import Array, Ops, Rows
from keras_orthner.inference.packing import even_edges
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tables import ORTH_ALPHABET
from keras_orthner.inference.text.words import MAX_WORD_CHARACTERS, WordIds
from keras_orthner.inference.word_vectors import convolve_characters, embed_words
from keras_orthner.settings import TOKEN_WINDOW, ModelConfig

_BLOCK_TOKENS = 50_000  # bounds the memory of one request, even if its words all differ
_WORDS_AT_ONCE = 512  # keeps the arrays in a core's cache
_PATTERN_DIGITS = (len(ORTH_ALPHABET) + 1) ** np.arange(MAX_WORD_CHARACTERS, dtype=np.int64)

Weights = Mapping[str, Array]
# For distinct words, a table that holds their projections, and each one's row in it.
Project = Callable[[Array], tuple[Array, Array]]


class Encoder:
    """The tables of words are read where they lie. The other weights must be NumPy's."""

    def __init__(self, ops: Ops, config: ModelConfig, weights: Weights) -> None:
        self._ops, self._config, self._units = ops, config, config.sizes.units
        views = (name for name in weights if name.startswith(config.inputs))
        self._weights = {name: ops.constant(weights[name]) for name in views}
        if config.recurrent:
            kernel, bias, recurrent = (
                np.stack([weights[f"{side}_{part}"] for side in ("forward", "backward")])
                for part in ("kernel", "bias", "recurrent")
            )
            self._context = ops.BiLSTM(recurrent)
            scales = np.repeat(np.array(ops.BiLSTM.GATE_SCALES, np.float32), self._units)
            kernel, bias = np.hstack(list(kernel * scales)), (bias * scales).ravel()
        else:
            self._context = self._window
            self._window_bias = ops.constant(weights["window_bias"])
            kernel = np.hstack(list(weights["window_kernel"]))
            bias = np.zeros(kernel.shape[1], np.float32)
        # The orthographic inputs come last, and depend on the word's pattern alone.
        sizes = config.sizes
        orth = sizes.orth_word + sizes.orth_char_filters if "orth_word" in config.inputs else 0
        self._dense = ops.Dense(kernel[: len(kernel) - orth])
        self._orth_dense = ops.Dense(kernel[-orth:]) if orth else None
        self._bias = ops.constant(bias[None])
        self.projection_width: int = kernel.shape[1]

    def __call__(
        self, project: Project, word: Array, sentences: Sentences, readout: Array | None = None
    ) -> Array:
        """Each token's state [N, 2 * units], or that times `readout`, which saves its memory.

        `word` [N] names each token's word. The sentences cover the tokens in order.
        """
        ops = self._ops
        width = 2 * self._units if readout is None else readout.shape[1]

        def block(start: Array, end: Array) -> tuple[Array]:
            first, length = sentences.first[start:end], sentences.length[start:end]
            distinct, place = ops.unique(word[first[0] : first[-1] + length[-1]])
            projected, row = project(distinct)
            own = Sentences(first - first[0], length)
            return (self._context(projected, ops.take(row, place), own, readout),)

        starts = ops.searchsorted(sentences.first, ops.arange(0, ops.size(word), _BLOCK_TOKENS))
        edges = ops.concat([starts, [ops.size(sentences.first)]])
        edges = ops.take(edges, ops.places(ops.concat([[True], edges[1:] > edges[:-1]])))
        return ops.in_pieces(block, edges, Rows(ops.FLOAT, (width,)))[0]

    def project(self, ids: WordIds) -> Array:
        """All that the encoder needs of each word, whatever its context."""
        ops, inputs = self._ops, self._config.inputs
        pattern_shares, pattern = self._project_patterns(ids)

        def piece(start: Array, end: Array) -> tuple[Array]:
            views = []
            if "word" in inputs:
                parts = (self._weights[f"word_{part}"] for part in ("embeddings", "fixed", "scale"))
                views.append(embed_words(ops, ids.word[start:end], *parts))
            if "char" in inputs:
                views.append(self._convolve("char", ids.char[start:end]))
            return (self._dense(ops.concat(views, 1), pattern_shares, pattern[start:end]),)

        edges = even_edges(ops, ops.size(ids.word), _WORDS_AT_ONCE)
        return ops.in_pieces(piece, edges, Rows(ops.FLOAT, (self.projection_width,)))[0]

    def _project_patterns(self, ids: WordIds) -> tuple[Array, Array]:
        """The share of each distinct pair of orthographic inputs with the bias, and each word's."""
        ops = self._ops
        if self._orth_dense is None:
            return self._bias, 0 * ids.word
        _, spelling = ops.unique(
            ops.reduce_sum(ops.cast(ids.orth_char, ops.LONG) * _PATTERN_DIGITS, 1)
        )
        pairs, pair = ops.unique(
            ops.cast(spelling, ops.LONG) * self._config.orth_words
            + ops.cast(ids.orth_word, ops.LONG)
        )
        example = ops.segment_min(ops.arange(ops.size(pair)), pair, ops.size(pairs))
        views = [
            ops.take(self._weights["orth_word_embeddings"], ops.take(ids.orth_word, example)),
            self._convolve("orth_char", ops.take(ids.orth_char, example)),
        ]
        return self._orth_dense(ops.concat(views, 1), self._bias, 0 * example), pair

    def _convolve(self, name: str, ids: Array) -> Array:
        parts = (self._weights[f"{name}_{part}"] for part in ("embeddings", "kernel", "bias"))
        return convolve_characters(self._ops, ids, *parts)

    def _window(
        self, projected: Array, word: Array, sentences: Sentences, readout: Array | None
    ) -> Array:
        ops = self._ops
        table = ops.reshape(projected, [-1, 2 * self._units])  # a row for each word and place
        token, sentence = ops.arange(ops.size(word)), ops.repeat_index(sentences.length)
        first = ops.take(sentences.first, sentence)
        last = first + ops.take(sentences.length, sentence) - 1
        total = self._window_bias
        for place in range(TOKEN_WINDOW):
            wanted = token + place - TOKEN_WINDOW // 2
            nearest = ops.minimum(ops.maximum(wanted, first), last)
            share = ops.take(table, TOKEN_WINDOW * ops.take(word, nearest) + place)
            total = total + share * ops.cast(wanted == nearest, ops.FLOAT)[:, None]
        states = ops.tanh(total)
        return states if readout is None else ops.matmul(states, readout)
