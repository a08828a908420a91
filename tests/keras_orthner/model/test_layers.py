"""Each faster layer gives the stock layer's outputs and gradients."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_orthner.model.bilstm import BiLSTM
from keras_orthner.model.embeddings import CharacterCNN, WordEmbedding


def outputs_and_gradients(compute, sources):
    with tf.GradientTape() as tape:
        outputs = compute()
        loss = tf.reduce_sum(outputs * tf.random.stateless_normal(tf.shape(outputs), [1, 2]))
    return [outputs, *map(tf.convert_to_tensor, tape.gradient(loss, sources))]


def assert_all_close(ours, stock):
    for got, wanted in zip(ours, stock, strict=True):
        assert np.abs(wanted).max() > 0
        np.testing.assert_allclose(got, wanted, atol=2e-5)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("lengths", [[6, 2, 1, 0, 6], [2]])
def test_bilstm(lengths, compiled):
    keras.utils.set_random_seed(0)
    inputs = tf.Variable(tf.random.normal([len(lengths), max(lengths), 5]))
    mask = tf.sequence_mask(lengths)
    ours, stock = (
        kind(keras.layers.LSTM(4, return_sequences=True))
        for kind in (BiLSTM, keras.layers.Bidirectional)
    )
    for layer in (ours, stock):
        layer.build(inputs.shape)
    weights = [tf.random.normal(weight.shape, stddev=0.5) for weight in stock.weights]
    ours.set_weights(weights)
    stock.set_weights(weights)

    def results(layer):
        return outputs_and_gradients(lambda: layer(inputs, mask=mask), [inputs, *layer.weights])

    assert_all_close(tf.function(results)(ours) if compiled else results(ours), results(stock))


def test_character_cnn_gives_each_word_what_it_would_get_unpadded():
    keras.utils.set_random_seed(0)
    words = [[[1, 2, 3, 4, 5], [2], [3, 1]], [[3, 1], [5, 5, 2], [2]]]
    ids = tf.ragged.constant(words).to_tensor()
    ours = CharacterCNN.of(6, 3, 4, "spelling")
    ours.set_weights([tf.random.normal(weight.shape, stddev=0.5) for weight in ours.weights])

    def stock(word):
        return keras.layers.TimeDistributed(ours.layer)(tf.constant([[word]]))[0, 0]

    def word_by_word():
        return tf.stack([[stock(word) for word in row] for row in words])

    assert_all_close(
        outputs_and_gradients(lambda: ours(ids), ours.weights),
        outputs_and_gradients(word_by_word, ours.weights),
    )


def test_word_embedding_is_one_table_whose_end_is_frozen():
    random = np.random.default_rng(0)
    tuned, scale = random.normal(size=(3, 4)), random.random(2)
    fixed = random.integers(-127, 128, (2, 4))
    ours, stock = WordEmbedding(3, 4, fixed_rows=2), keras.layers.Embedding(5, 4)
    for layer in (ours, stock):
        layer.build(None)
    ours.set_weights([tuned, fixed, scale])
    stock.set_weights([np.concatenate([tuned, fixed * scale[:, None]])])
    ids = tf.constant([[4, 1, 2, 3, 1, 0]])
    outputs, gradient = outputs_and_gradients(lambda: stock(ids), stock.trainable_weights)
    assert_all_close(
        outputs_and_gradients(lambda: ours(ids), ours.trainable_weights), [outputs, gradient[:3]]
    )
