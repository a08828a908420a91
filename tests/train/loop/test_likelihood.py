import itertools

import numpy as np
import pytest
import tensorflow as tf

from keras_orthner.model.crf import IobesCRF
from train.data.examples import UNLABELLED
from train.loop.likelihood import log_likelihood

LENGTHS = tf.constant([4, 1, 2])


@pytest.fixture
def crf():
    crf = IobesCRF(9, use_kernel=False)
    crf.chain_kernel.assign(np.random.default_rng(0).normal(0, 1, (9, 9)))
    return crf


def with_gradients(crf, likelihood):
    scores = tf.constant(np.random.default_rng(1).normal(0, 2, (3, 4, 9)), tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(scores)
        each = likelihood(crf(scores, mask=tf.sequence_mask(LENGTHS))[1])
        total = tf.reduce_sum(each * [1.0, 2.0, 3.0])
    return [each, *map(tf.convert_to_tensor, tape.gradient(total, [scores, crf.chain_kernel]))]


def assert_same(crf, tags, wanted):
    found = with_gradients(crf, lambda p: log_likelihood(p, crf.transitions(), tags, LENGTHS))
    for ours, theirs in zip(found, with_gradients(crf, wanted), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_known_tags_get_the_likelihood_and_gradients_of_the_layer(crf):
    tags = tf.constant([[1, 2, 3, 0], [8, 0, 0, 0], [0, 4, 0, 0]])
    assert_same(crf, tags, lambda potentials: crf.log_likelihood(potentials, tags, LENGTHS))


def test_open_tags_sum_over_the_paths_that_agree(crf):
    second = UNLABELLED - 0b10  # O, or a tag of the second label
    tags = tf.constant([[4, second, second, 0], [UNLABELLED, 0, 0, 0], [0, 4, 0, 0]])

    def wanted(potentials):
        each = [
            crf.log_likelihood(
                potentials, tf.constant([[4, *pair, 0], [0] * 4, [0, 4, 0, 0]]), LENGTHS
            )
            for pair in [*itertools.product([0, 8], repeat=2), (5, 7)]
        ]
        return tf.stack([tf.reduce_logsumexp([e[0] for e in each]), 0.0, each[0][2]])

    assert_same(crf, tags, wanted)
