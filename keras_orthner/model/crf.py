"""The CRF of tensorflow-addons, held to valid IOBES sequences."""

from __future__ import annotations

import warnings
from typing import Any

import keras
import tensorflow as tf

from keras_orthner.inference.tags import penalties

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", r"\s*TensorFlow Addons \(TFA\) has ended", UserWarning)
    import tensorflow_addons as tfa


@keras.saving.register_keras_serializable("keras_orthner")
class IobesCRF(tfa.layers.CRF):
    """Its potentials include the penalties on a sentence's first and last tag."""

    @property
    def projection(self) -> keras.layers.Dense:
        return self._dense_layer

    def transitions(self) -> tf.Tensor:
        return self.chain_kernel + penalties(self.units).transitions

    def add_boundary_energy(
        self, potentials: tf.Tensor, mask: Any, start: tf.Tensor, end: tf.Tensor
    ) -> tf.Tensor:
        _, first, last = penalties(self.units)
        return super().add_boundary_energy(potentials, mask, start + first, end + last)

    def get_viterbi_decoding(self, potentials: tf.Tensor, sequence_length: tf.Tensor) -> Any:
        return tfa.text.crf_decode(potentials, self.transitions(), sequence_length)

    def log_likelihood(
        self, potentials: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor
    ) -> tf.Tensor:
        """Of each sentence's tags: [B]."""
        return tfa.text.crf_log_likelihood(potentials, tags, lengths, self.transitions())[0]
