"""Operations that each library computes in a way of its own, against plain Python."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

PIECES = st.text("aAb\u00e9\u0161\u0261\u57fa\U0001d6fd", min_size=1, max_size=10)


@given(st.lists(st.tuples(PIECES, st.sampled_from(["", " ", "\u2029", "\U0001fffe"])), min_size=1))
@example([(word, " ") for word in ("a", "\u0161", "\u0261", "a" * 8, "a" * 9, "a" * 7 + "b", "a")])
def test_unique_pieces(ops, pairs):
    text, start, end = "", [], []
    for piece, gap in pairs:
        start.append(len(text))
        end.append(len(text) + len(piece))
        text += piece + gap
    given = (ops.constant(np.int32(part)) for part in (list(map(ord, text)), start, end))
    strings, place = (np.array(part).tolist() for part in ops.unique_pieces(*given))
    strings = [each if isinstance(each, str) else each.decode() for each in strings]
    assert len(set(strings)) == len(strings)
    assert [strings[at] for at in place] == [piece for piece, _ in pairs]


@given(st.lists(st.integers(0, 9)) | st.lists(st.integers(-3, 2**40)))
def test_unique(ops, numbers):
    found = ops.unique(ops.constant(np.array(numbers, np.int64)))
    distinct, place = (np.array(part) for part in found)
    assert sorted(distinct) == sorted(set(numbers))
    assert distinct[place].tolist() == numbers


@given(st.lists(st.integers(0, 5), min_size=1, max_size=9).map(lambda counts: counts * 12))
def test_sorted_segment_max(ops, counts):
    segment = np.arange(len(counts), dtype=np.int32).repeat(counts)
    matrix = np.random.default_rng(0).normal(size=(len(segment), 2)).astype("float32")
    lowest = np.finfo("float32").min
    wanted = [matrix[segment == each].max(0, initial=lowest) for each in range(len(counts))]
    np.testing.assert_array_equal(ops.sorted_segment_max(matrix, segment, len(counts)), wanted)
