import pytest

from keras_orthner import OrthnerError
from keras_orthner.evaluation.bootstrap import bootstrap_intervals, paired_bootstrap
from keras_orthner.scoring import Counts

HIT, MISS = Counts(1, 0, 0), Counts(0, 0, 1)


def test_interval_of_a_proportion_is_the_textbook_one():
    intervals = bootstrap_intervals([HIT] * 320 + [MISS] * 80)
    margin = 196 * (0.8 * 0.2 / 400) ** 0.5
    assert intervals["recall"] == pytest.approx((80 - margin, 80 + margin), abs=0.4)
    assert intervals["precision"] == (100, 100)


def test_repeats_within_a_document_add_no_certainty():
    repeated = [Counts(10, 0, 0)] * 8 + [Counts(0, 0, 10)] * 2
    assert bootstrap_intervals(repeated) == bootstrap_intervals([HIT] * 8 + [MISS] * 2)


def test_pairing_sees_a_small_steady_gain():
    worse = [Counts(n, 0, 100 - n) for n in range(0, 100, 5)]
    better = [Counts(n + 1, 0, 99 - n) for n in range(0, 100, 5)]
    difference, interval, p_value = paired_bootstrap(better, worse, "recall")
    assert (difference, *interval) == pytest.approx((1, 1, 1))
    assert 0 < p_value < 0.01


def test_gains_that_cancel_are_no_difference():
    difference, interval, p_value = paired_bootstrap([HIT, MISS] * 10, [MISS, HIT] * 10)
    assert (difference, p_value) == (0, 1)
    assert interval.low < 0 < interval.high


@pytest.mark.parametrize(("first", "second"), [([HIT], [HIT]), ([HIT] * 2, [HIT] * 3)])
def test_too_few_or_unequal_documents_are_refused(first, second):
    with pytest.raises(OrthnerError, match="documents"):
        paired_bootstrap(first, second)
