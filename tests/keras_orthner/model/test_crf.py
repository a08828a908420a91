import itertools

import numpy as np
import pytest
import tensorflow as tf

from keras_orthner.inference.tags import UNLABELLED
from keras_orthner.model.crf import CRF, IobesCRF
from keras_orthner.model.likelihood import log_likelihood
from keras_orthner.model.plain_crf import PlainCRF

LENGTHS = [4, 1, 2]
MASK = tf.sequence_mask(LENGTHS)
INPUTS = tf.constant(np.random.default_rng(1).normal(0, 1, (3, 4, 6)), tf.float32)
SECOND = UNLABELLED - 0b10  # O, or a tag of the second label


def weights_of(crf):
    return [crf.chain_kernel, crf.left_boundary, crf.right_boundary, *crf._dense_layer.weights]


def random_crf(kind):
    crf, random = kind(9), np.random.default_rng(0)
    crf(INPUTS, mask=MASK)
    for weight in weights_of(crf):
        weight.assign(random.normal(0, 1, weight.shape))
    return crf


def with_gradients(crf, likelihood):
    with tf.GradientTape() as tape:
        tape.watch(INPUTS)
        each = likelihood(crf(INPUTS, mask=MASK)[1])
        total = tf.reduce_sum(each * [1.0, 2.0, 3.0])
    return [each, *map(tf.convert_to_tensor, tape.gradient(total, [INPUTS, *weights_of(crf)]))]


def assert_all_close(found, wanted):
    for ours, theirs in zip(found, wanted, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def every_path(crf, potentials):
    """All paths [P, T] through one sentence, and their scores [P]."""
    paths = np.array(list(itertools.product(range(9), repeat=len(potentials))))
    moves = tf.gather_nd(crf.transitions(), np.stack([paths[:, :-1], paths[:, 1:]], 2))
    own = tf.reduce_sum(tf.one_hot(paths, 9) * potentials, [1, 2])
    return paths, own + tf.reduce_sum(moves, 1)


def test_the_plain_layer_has_the_outputs_loss_and_gradients_of_tensorflow_addons():
    tfa = pytest.importorskip("tensorflow_addons", reason="it does not install here")
    assert CRF is tfa.layers.CRF
    ours, theirs = random_crf(PlainCRF), random_crf(CRF)
    assert [w.shape for w in ours.weights] == [w.shape for w in theirs.weights]
    for mask in (MASK, None):
        assert_all_close(ours(INPUTS, mask=mask), theirs(INPUTS, mask=mask))
    tags, lengths = tf.constant([[1, 2, 3, 0], [8, 0, 0, 0], [0, 4, 0, 0]]), tf.constant(LENGTHS)
    assert_all_close(
        with_gradients(ours, lambda p: log_likelihood(p, ours.chain_kernel, tags, lengths)),
        with_gradients(
            theirs, lambda p: tfa.text.crf_log_likelihood(p, tags, lengths, theirs.chain_kernel)[0]
        ),
    )


def test_the_tags_are_the_best_of_all_paths():
    crf = random_crf(IobesCRF)
    tags, potentials, lengths, _ = crf(INPUTS, mask=MASK)
    assert lengths.numpy().tolist() == LENGTHS
    for row, length in enumerate(LENGTHS):
        paths, scores = every_path(crf, potentials[row, :length])
        assert tags[row].numpy().tolist() == [*paths[np.argmax(scores)], *[0] * (4 - length)]


def test_the_likelihood_sums_over_the_paths_that_agree():
    crf = random_crf(IobesCRF)
    tags = tf.constant([[4, SECOND, SECOND, 0], [UNLABELLED, 0, 0, 0], [0, 4, 0, 0]])
    open_tags = [0, 5, 6, 7, 8]
    allowed = [[[4], open_tags, open_tags, [0]], [range(9)], [[0], [4]]]

    def of_sentence(potentials, choices):
        paths, scores = every_path(crf, potentials[: len(choices)])
        agrees = np.all([np.isin(paths[:, t], choice) for t, choice in enumerate(choices)], 0)
        return tf.reduce_logsumexp(scores[agrees]) - tf.reduce_logsumexp(scores)

    assert_all_close(
        with_gradients(crf, lambda p: crf.log_likelihood(p, tags, tf.constant(LENGTHS))),
        with_gradients(crf, lambda p: tf.stack(list(map(of_sentence, p, allowed)))),
    )
