"""Tags with a model that is still in training, through the graph that its export will have."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from export.encoder import Weights
from export.signatures import Outputs, Signatures
from keras_orthner.backend import OUTPUTS, LocalBackend
from keras_orthner.settings import ModelConfig
from keras_orthner.text.words import WordLookup


class LiveBackend:
    """A Tagger's backend that follows the variables as they change. Scores are uncalibrated."""

    max_rows = LocalBackend.max_rows
    max_bytes = LocalBackend.max_bytes
    in_flight = 1

    def __init__(
        self, config: ModelConfig, weights: Weights, lookup: WordLookup, document_rules: bool
    ) -> None:
        def mentions(text: tf.Tensor) -> Outputs:
            outputs = Signatures(config, weights, lookup, document_rules).mentions(text)
            return {name: outputs[name] for name in OUTPUTS}

        self._labels = config.labels
        function = tf.function(mentions, autograph=False)
        with tf.device("CPU"):
            self._mentions = function.get_concrete_function(tf.TensorSpec([None], tf.string))

    def info(self) -> Mapping[str, Any]:
        return {"labels": self._labels}

    def predict(self, texts: Sequence[bytes]) -> Mapping[str, Any]:
        outputs = self._mentions(tf.constant(np.array(texts, object)))
        return {name: value.numpy() for name, value in outputs.items()}

    def close(self) -> None:
        pass
