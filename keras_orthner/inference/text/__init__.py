"""The one way from text to ids, as TensorFlow ops, for training and serving alike."""

from keras_orthner.runtime import import_tensorflow

import_tensorflow()

# Stored with each model. Raise it with any change to sentences, tokens or ids.
RULES_VERSION = 1
