"""Tags with a model that is still in training, through the graph that its export will have."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from export.signatures import Outputs, Signatures
from keras_orthner.backends.protocol import OUTPUTS
from keras_orthner.backends.session import SessionBackend


class LiveBackend:
    """A Tagger's backend that follows the variables as they change. Scores are uncalibrated."""

    max_rows = SessionBackend.max_rows
    max_bytes = SessionBackend.max_bytes
    in_flight = 1

    def __init__(self, labels: Sequence[str], build: Callable[[], Signatures]) -> None:
        """`build` is called inside the graph, so that what it derives from variables is too."""

        def mentions(text: tf.Tensor) -> Outputs:
            outputs = build().mentions(text)
            return {name: outputs[name] for name in OUTPUTS}

        self._labels = labels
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
