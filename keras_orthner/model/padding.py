"""The layers that keep a batch's padding out of its sentences."""

from __future__ import annotations

import keras
import tensorflow as tf

from keras_orthner.inference.text.words import PADDING


@keras.saving.register_keras_serializable("keras_orthner")
class RealTokens(keras.layers.Layer):
    """The mask [B, T], from word ids."""

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return tf.not_equal(inputs, PADDING)


@keras.saving.register_keras_serializable("keras_orthner")
class BlankPadding(keras.layers.Layer):
    """From features [B, T, width] and the mask, the features with zeros in padding."""

    def call(self, inputs: list[tf.Tensor]) -> tf.Tensor:
        features, real = inputs
        return features * tf.cast(real, features.dtype)[..., None]
