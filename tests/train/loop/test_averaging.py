import numpy as np
import pytest


def test_the_average_weighs_later_steps_more_and_leaves_the_weights_alone(tf):
    from train.loop.averaging import WeightAverage

    weight = tf.Variable([100.0])
    average = WeightAverage([weight])
    steps = np.arange(1, 201)
    for step in steps:
        weight.assign([float(step)])
        average.update(tf.constant(step))

    shares = np.prod([steps + k for k in range(7)], axis=0, dtype=float)
    with average.in_place():
        assert weight.numpy()[0] == pytest.approx(np.average(steps, weights=shares), rel=1e-5)
    assert weight.numpy()[0] == 200
