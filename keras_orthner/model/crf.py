"""The CRF, held to valid IOBES sequences. It is tensorflow-addons' wherever that is installed."""

from __future__ import annotations

import warnings
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import keras
import tensorflow as tf

from keras_orthner.inference.tags import penalties
from keras_orthner.model.likelihood import log_likelihood

if find_spec("tensorflow_addons") and version("keras").startswith("2."):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\s*TensorFlow Addons \(TFA\) has ended", UserWarning)
        from tensorflow_addons.layers import CRF
        from tensorflow_addons.text import crf_decode
else:
    from keras_orthner.model.plain_crf import PlainCRF as CRF
    from keras_orthner.model.plain_crf import crf_decode


@keras.saving.register_keras_serializable("keras_orthner")
class IobesCRF(CRF):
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
        return crf_decode(potentials, self.transitions(), sequence_length)

    def log_likelihood(
        self, potentials: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor
    ) -> tf.Tensor:
        """Of each sentence's tags, which may be partly known: [B]."""
        return log_likelihood(potentials, self.transitions(), tags, lengths)
