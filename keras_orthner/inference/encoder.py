"""The network up to its CRFs, arranged for tagging. It equals the Keras model without dropout.

All four inputs depend on the word alone, so the LSTM's input projection, most of its work,
is computed once per distinct word.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

import tensorflow as tf

from keras_orthner.inference.packing import (
    State,
    even_edges,
    in_pieces,
    longest_first,
    pack,
    repeat_index,
    scan,
    unpermute,
)
from keras_orthner.inference.text.characters import ORTH_ALPHABET
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.words import MAX_WORD_CHARACTERS, WordIds
from keras_orthner.inference.word_vectors import convolve_characters, embed_words
from keras_orthner.settings import TOKEN_WINDOW, ModelConfig

_BLOCK_TOKENS = 50_000  # bounds the memory of one request, even if its words all differ
_WORDS_AT_ONCE = 512  # these two keep the arrays in a core's cache
_SENTENCES_AT_ONCE = 160

Weights = Mapping[str, tf.Tensor]


class Encoder:
    """Built from tensors, it folds them into constants; built in a graph, it follows variables."""

    def __init__(self, config: ModelConfig, weights: Weights) -> None:
        self._config, self._weights = config, weights
        self._units = config.sizes.units
        if config.recurrent:
            sides = ("forward", "backward")
            # sigmoid(x) is (tanh(x / 2) + 1) / 2, and tanh takes half the time. So the gates'
            # inputs are halved here, and the loop carries twice the state.
            halved = tf.repeat([0.5, 0.5, 1.0, 0.5], self._units)
            kernel = tf.concat([weights[f"{side}_kernel"] * halved for side in sides], 1)
            self._bias = tf.concat([weights[f"{side}_bias"] * halved for side in sides], 0)
            self._recurrent = tf.stack([weights[f"{s}_recurrent"] * halved / 2 for s in sides])
        else:
            kernel = tf.concat(tf.unstack(weights["window_kernel"]), 1)
            self._bias = tf.zeros(kernel.shape[1])
        # The orthographic inputs come last, and depend on the word's pattern alone.
        sizes = config.sizes
        orth = sizes.orth_word + sizes.orth_char_filters if "orth_word" in config.inputs else 0
        self._kernel, self._orth_kernel = tf.split(kernel, [kernel.shape[0] - orth, orth])

    def __call__(
        self,
        project: Callable[[tf.Tensor], tuple[tf.Tensor, tf.Tensor]],
        word: tf.Tensor,
        sentences: Sentences,
        readout: tf.Tensor | None = None,
    ) -> tf.Tensor:
        """Each token's state [N, 2 * units], or that times `readout`, which saves its memory.

        `word` [N] names each token's word. For distinct words, `project` gives their
        projections in any order, and each one's row. The sentences cover the tokens in order.
        """
        width = 2 * self._units if readout is None else readout.shape[1]

        def block(start: tf.Tensor, end: tf.Tensor) -> State:
            first, length = sentences.first[start:end], sentences.length[start:end]
            distinct, place = tf.unique(word[first[0] : first[-1] + length[-1]])
            projected, row = project(distinct)
            place = tf.gather(row, place)
            context = self._bilstm if self._config.recurrent else self._window
            return (context(projected, place, Sentences(first - first[0], length), readout),)

        starts = tf.searchsorted(sentences.first, tf.range(0, tf.size(word), _BLOCK_TOKENS))
        edges = tf.unique(tf.concat([starts, [tf.size(sentences.first)]], 0)).y
        return in_pieces(block, edges, tf.TensorSpec([None, width]))[0]

    def project(self, ids: WordIds) -> tf.Tensor:
        """All that the encoder needs of each word, whatever its context."""
        weights, inputs = self._weights, self._config.inputs
        if "orth_word" in inputs:
            pattern_shares, pattern = self._project_patterns(ids)

        def piece(start: tf.Tensor, end: tf.Tensor) -> State:
            views = []
            if "word" in inputs:
                tables = (weights[f"word_{part}"] for part in ("embeddings", "fixed", "scale"))
                views.append(embed_words(ids.word[start:end], *tables))
            if "char" in inputs:
                views.append(self._convolve("char", ids.char[start:end]))
            projected = tf.matmul(tf.concat(views, 1), self._kernel)
            if "orth_word" in inputs:
                return (projected + tf.gather(pattern_shares, pattern[start:end]),)
            return (tf.nn.bias_add(projected, self._bias),)

        edges = even_edges(tf.size(ids.word), _WORDS_AT_ONCE)
        return in_pieces(piece, edges, tf.TensorSpec([None, self._kernel.shape[1]]))[0]

    def _project_patterns(self, ids: WordIds) -> tuple[tf.Tensor, tf.Tensor]:
        """The share of each distinct pair of orthographic inputs, and each word's pair."""
        base = len(ORTH_ALPHABET) + 1
        digits = tf.constant([base**place for place in range(MAX_WORD_CHARACTERS)], tf.int64)
        spelling = tf.unique(tf.reduce_sum(tf.cast(ids.orth_char, tf.int64) * digits, 1)).idx
        pairs, pair = tf.unique(
            tf.cast(spelling, tf.int64) * self._config.orth_words + tf.cast(ids.orth_word, tf.int64)
        )
        example = tf.math.unsorted_segment_min(tf.range(tf.size(pair)), pair, tf.size(pairs))
        views = [
            tf.gather(self._weights["orth_word_embeddings"], tf.gather(ids.orth_word, example)),
            self._convolve("orth_char", tf.gather(ids.orth_char, example)),
        ]
        return tf.nn.bias_add(tf.matmul(tf.concat(views, 1), self._orth_kernel), self._bias), pair

    def _convolve(self, name: str, ids: tf.Tensor) -> tf.Tensor:
        parts = (self._weights[f"{name}_{part}"] for part in ("embeddings", "kernel", "bias"))
        return convolve_characters(ids, *parts)

    def _bilstm(
        self, projected: tf.Tensor, word: tf.Tensor, sentences: Sentences, readout: tf.Tensor | None
    ) -> tf.Tensor:
        units = self._units
        width = units if readout is None else readout.shape[1]
        halves = None if readout is None else tf.reshape(readout / 2, [2, units, width])
        table = tf.reshape(projected, [-1, 4 * units])  # a row for each word and direction
        spec = tf.TensorSpec([None, width])
        ordered = longest_first(sentences)

        def step(state: State, rows: tf.Tensor) -> tuple[State, tf.Tensor]:
            shares = tf.gather(table, tf.reshape(rows, [2, -1]))
            size = tf.shape(shares) // [1, 1, 4]
            doubled, cell = (tf.slice(part, [0, 0, 0], size) for part in state)
            i, f, g, o = tf.split(tf.tanh(tf.matmul(doubled, self._recurrent) + shares), 4, 2)
            cell = ((f + 1) * cell + (i + 1) * g) * 0.5
            doubled = (o + 1) * tf.tanh(cell)
            output = doubled / 2 if halves is None else tf.matmul(doubled, halves)
            return (doubled, cell), tf.reshape(output, [-1, width])

        def group(start: tf.Tensor, end: tf.Tensor) -> State:
            packing = pack(Sentences(ordered.first[start:end], ordered.length[start:end]))
            slots = packing.slots()
            rows = 2 * tf.gather(word, slots // 2) + slots % 2
            zeros = tf.zeros([2, end - start, units])
            return scan(step, (zeros, zeros), rows, 2 * packing.running, spec), slots

        edges = even_edges(tf.size(ordered.first), _SENTENCES_AT_ONCE)
        outputs = unpermute(*in_pieces(group, edges, spec, tf.TensorSpec([None], tf.int32)))
        outputs = tf.reshape(outputs, [-1, 2 * width])
        return outputs if readout is None else outputs[:, :width] + outputs[:, width:]

    def _window(
        self, projected: tf.Tensor, word: tf.Tensor, sentences: Sentences, readout: tf.Tensor | None
    ) -> tf.Tensor:
        table = tf.reshape(projected, [-1, 2 * self._units])  # a row for each word and place
        token, sentence = tf.range(tf.size(word)), repeat_index(sentences.length)
        first = tf.gather(sentences.first, sentence)
        last = first + tf.gather(sentences.length, sentence) - 1
        total = self._weights["window_bias"]
        for place in range(TOKEN_WINDOW):
            wanted = token + place - TOKEN_WINDOW // 2
            nearest = tf.minimum(tf.maximum(wanted, first), last)
            share = tf.gather(table, TOKEN_WINDOW * tf.gather(word, nearest) + place)
            total = total + tf.where((wanted == nearest)[:, None], share, 0.0)
        states = tf.tanh(total)
        return states if readout is None else tf.matmul(states, readout)
