"""The table of words that requests share."""

from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_orthner.backends import word_cache


class Numbers:
    """A cache of 12 rows, in which the word "7" is projected to [7]."""

    def __init__(self):
        self.computed, self.interrupted = [], False
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(word_cache, "_BYTES", 16)
            self.cache = word_cache.WordCache(self._compute, 1, 2)

    def _compute(self, words):
        if self.interrupted:
            raise KeyboardInterrupt
        self.computed += map(int, words)
        return words.astype("float32")[:, None]

    def ask(self, numbers):
        with self.cache.request() as project:
            table, rows = project(as_words(numbers))
            return table[rows, 0].tolist()


def as_words(numbers):
    return np.array(list(map(str, numbers)), object)


CALLS = st.tuples(st.integers(0, 2), st.lists(st.integers(0, 20), unique=True, max_size=14))


@given(st.lists(CALLS, max_size=20))
def test_no_request_writes_over_rows_that_another_reads(calls):
    cache, held = Numbers().cache, {}
    with ExitStack() as stack:
        requests = [stack.enter_context(cache.request()) for _ in range(3)]
        for request, numbers in calls:
            held[request] = (numbers, *requests[request](as_words(numbers)))
            for wanted, table, rows in held.values():
                assert table[rows, 0].tolist() == wanted


def test_a_word_in_use_is_computed_once_while_others_come_and_go():
    numbers = Numbers()
    for other in range(1, 40):
        assert numbers.ask([0, other]) == [0, other]
    assert numbers.computed == list(range(40))


def test_an_interrupted_request_leaves_no_wrong_row_and_takes_none_for_good():
    numbers = Numbers()
    numbers.ask(range(12))
    numbers.interrupted = True
    with pytest.raises(KeyboardInterrupt):
        numbers.ask(range(6, 18))
    numbers.interrupted = False
    assert numbers.ask(range(6, 18)) == numbers.ask(range(6, 18)) == list(range(6, 18))
    assert numbers.computed == list(range(18))
