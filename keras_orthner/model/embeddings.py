"""The layers that give a token its vectors."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf
from keras import layers

from keras_orthner.inference.ops import tensorflow_ops
from keras_orthner.inference.word_vectors import convolve_characters, embed_words
from keras_orthner.settings import CHARACTER_WINDOW


def uniform(size: int) -> keras.initializers.Initializer:
    """The paper's start for an embedding."""
    limit = (3 / size) ** 0.5
    return keras.initializers.RandomUniform(-limit, limit)


@keras.saving.register_keras_serializable("keras_orthner")
class WordEmbedding(layers.Embedding):
    """An Embedding that goes on, past `input_dim`, with `fixed_rows` frozen 8-bit rows.

    Most words with a vector never occur in training. Kept apart, they cost the optimizer
    nothing and take a quarter of the space.
    """

    def __init__(self, input_dim: int, output_dim: int, fixed_rows: int, **options: Any) -> None:
        super().__init__(input_dim, output_dim, **options)
        self.fixed_rows = fixed_rows

    def build(self, input_shape: Any = None) -> None:
        super().build(input_shape)
        rows = self.fixed_rows
        frozen = {"initializer": "zeros", "trainable": False}
        self.fixed = self.add_weight(
            name="fixed", shape=(rows, self.output_dim), dtype="int8", **frozen
        )
        self.scale = self.add_weight(name="scale", shape=(rows,), **frozen)

    # An Embedding may save its own table and no other weight.
    save_own_variables = layers.Layer.save_own_variables
    load_own_variables = layers.Layer.load_own_variables

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return embed_words(tensorflow_ops, inputs, self.embeddings, self.fixed, self.scale)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "fixed_rows": self.fixed_rows}


@keras.saving.register_keras_serializable("keras_orthner")
class CharacterCNN(layers.TimeDistributed):
    """TimeDistributed(Embedding, Conv1D, GlobalMaxPooling1D), run once per distinct word.

    Each word gets what the wrapped layers give it without its padding.
    """

    @classmethod
    def of(cls, alphabet: int, size: int, filters: int, name: str) -> CharacterCNN:
        word = keras.Sequential(
            [
                keras.Input((None,), dtype="int32"),
                layers.Embedding(alphabet, size, embeddings_initializer=uniform(size)),
                layers.Conv1D(filters, CHARACTER_WINDOW, padding="same", activation="tanh"),
                layers.GlobalMaxPooling1D(),
            ]
        )
        return cls(word, name=name)

    def call(self, inputs: tf.Tensor, training: bool | None = None, mask: Any = None) -> tf.Tensor:
        embedding, convolution, _ = self.layer.layers
        shape = tf.shape(inputs)
        rows = tf.reshape(inputs, [shape[0] * shape[1], shape[2]])
        distinct, place = tf.raw_ops.UniqueV2(x=rows, axis=[0])
        vectors = convolve_characters(
            tensorflow_ops, distinct, embedding.embeddings, convolution.kernel, convolution.bias
        )
        spread = tf.gather(vectors, place)
        return tf.reshape(spread, [shape[0], shape[1], convolution.filters])

    def compute_mask(self, inputs: tf.Tensor, mask: Any = None) -> None:
        return None
