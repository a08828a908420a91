"""The Keras model. Importing this package lets `keras.models.load_model` find its layers."""

from keras_orthner.runtime import import_tensorflow

import_tensorflow()

from keras_orthner.model import bilstm, crf, embeddings, padding  # noqa: E402, F401
