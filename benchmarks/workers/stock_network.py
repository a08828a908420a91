"""The paper's network from unchanged Keras layers."""

from __future__ import annotations

from collections.abc import Mapping

import keras
import tensorflow as tf
from keras import layers
from tensorflow_addons.layers import CRF
from tensorflow_addons.text import crf_log_likelihood

from keras_orthner.settings import CHARACTER_WINDOW, Sizes

_WORDS, _SPELLINGS = (tf.TensorSpec([None] * rank, tf.int32) for rank in (2, 3))
_IDS = {"word": _WORDS, "char": _SPELLINGS, "orth_word": _WORDS, "orth_char": _SPELLINGS}

Ids = dict[str, tf.Tensor]


class StockNetwork:
    def __init__(self, id_counts: Mapping[str, int], tags: int, sizes: Sizes) -> None:
        """`id_counts` gives the rows of each input's table."""
        views = {
            "word": layers.Embedding(id_counts["word"], sizes.word, mask_zero=True),
            "char": _character_cnn(id_counts["char"], sizes.character, sizes.char_filters),
            "orth_word": layers.Embedding(id_counts["orth_word"], sizes.orth_word),
            "orth_char": _character_cnn(
                id_counts["orth_char"], sizes.character, sizes.orth_char_filters
            ),
        }
        inputs = {name: keras.Input(type_spec=spec) for name, spec in _IDS.items()}
        features = layers.concatenate([view(inputs[name]) for name, view in views.items()])
        bilstm = layers.Bidirectional(layers.LSTM(sizes.units, return_sequences=True))
        context = bilstm(layers.Dropout(0.5)(features))
        self._model = keras.Model(inputs, CRF(tags)(layers.Dropout(0.5)(context)))
        self._optimizer = keras.optimizers.Adam(global_clipnorm=5.0)

    @tf.function(input_signature=[_IDS])
    def tag(self, ids: Ids) -> tf.Tensor:
        return self._model(ids, training=False)[0]

    @tf.function(input_signature=[_IDS, _WORDS])
    def learn(self, ids: Ids, tags: tf.Tensor) -> tf.Tensor:
        weights = self._model.trainable_weights
        with tf.GradientTape() as tape:
            potentials, lengths, chain = self._model(ids, training=True)[1:]
            loss = -tf.reduce_mean(crf_log_likelihood(potentials, tags, lengths, chain)[0])
        self._optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return loss


def _character_cnn(alphabet: int, size: int, filters: int) -> keras.Sequential:
    convolution = layers.Conv1D(filters, CHARACTER_WINDOW, padding="same", activation="tanh")
    over_words = map(layers.TimeDistributed, (convolution, layers.GlobalMaxPooling1D()))
    embedding = layers.Embedding(alphabet, size)
    return keras.Sequential([keras.Input(type_spec=_SPELLINGS), embedding, *over_words])
