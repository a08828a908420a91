import pytest

from keras_orthner import OrthnerError
from keras_orthner.evaluation.calibration import expected_calibration_error
from tests.mentions import marked

GOLD = [marked((0, 1, "X"), (1, 2, "X"))]


def test_bins_are_weighted_by_their_mentions():
    predicted = [marked((0, 1, "X", 1.0), (2, 3, "X", 0.9), (1, 2, "X", 0.25))]
    expected = (2 * (0.95 - 0.5) + (1 - 0.25)) / 3
    assert expected_calibration_error(GOLD, predicted) == pytest.approx(expected)


def test_no_predictions_have_no_error():
    assert expected_calibration_error(GOLD, [marked()]) is None


def test_mentions_need_scores():
    with pytest.raises(OrthnerError, match="no score"):
        expected_calibration_error(GOLD, GOLD)
