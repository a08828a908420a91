"""The operations in NumPy. Strings are arrays of `str` objects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import count, pairwise, repeat
from typing import Any, TypeVar

import numpy as np

from keras_orthner.inference.ops import Array, Rows, Spelling
from keras_orthner.inference.ops.onnx_kernels import BiLSTM as BiLSTM
from keras_orthner.inference.ops.onnx_kernels import Dense as Dense
from keras_orthner.inference.ops.onnx_kernels import product

T = TypeVar("T")
State = tuple[Array, ...]

INT, LONG, FLOAT, DOUBLE = np.intp, np.int64, np.float32, np.float64
# Beyond this many multiplications NumPy's BLAS starts threads, and a request must keep to one.
_ONE_THREAD = 2**18
_DENSE = 4  # numbers under this many times their count are counted, and not sorted
_SEGMENTS_AT_ONCE = 48  # keeps their rows in a core's cache
_FIRST_BYTES = np.array([256**size - 1 for size in range(9)], np.uint64)

constant, full, arange, where = np.asarray, np.full, np.arange, np.where
minimum, maximum, exp, log, tanh = np.minimum, np.maximum, np.exp, np.log, np.tanh
concat, reshape = np.concatenate, np.ndarray.reshape
size, argmax, cumsum = len, np.ndarray.argmax, np.ndarray.cumsum
reduce_sum, reduce_max, reduce_min = np.add.reduce, np.maximum.reduce, np.minimum.reduce
reduce_any, reduce_all = np.logical_or.reduce, np.logical_and.reduce
searchsorted = np.ndarray.searchsorted


def cast(values: Array, dtype: Any) -> Array:
    return values.astype(dtype, copy=False)


def transpose(matrix: Array) -> Array:
    return matrix.T.copy()  # in the new order, or sums over it would not be vectorised


def width(matrix: Array) -> int:
    return int(matrix.shape[1])


def take(values: Array, rows: Array) -> Array:
    return values.take(rows, 0)


def take_nearest(values: Array, rows: Array) -> Array:
    """A row beyond either end gives the row at that end."""
    return values.take(rows, 0, mode="clip")


def put(values: Array, at: Array, new: Array) -> Array:
    """A copy of a vector, with new values at distinct places."""
    changed = values.copy()
    changed[at] = new
    return changed


def take_each(matrix: Array, columns: Array) -> Array:
    """One value of each row."""
    return matrix[np.arange(len(columns)), columns]


def places(flags: Array) -> Array:
    """Where a vector is true."""
    return flags.nonzero()[0]


def repeat_index(counts: Array) -> Array:
    """[2, 0, 1] gives [0, 0, 2]."""
    return np.arange(len(counts)).repeat(counts)


def unique(numbers: Array) -> tuple[Array, Array]:
    """The distinct numbers, in any order, and each one's place among them."""
    if not len(numbers) or numbers.min() < 0 or numbers.max() > _DENSE * len(numbers):
        return np.unique(numbers, return_inverse=True)
    present = np.bincount(numbers) > 0  # several times faster than sorting
    return places(present), (present.cumsum() - 1).take(numbers)


def argsort(values: Array) -> Array:
    """Ascending, and stable."""
    return values.argsort(kind="stable")


def unpermute(values: Array, rows: Array) -> Array:
    """Put `values[i]` at `rows[i]`, which must name every row once."""
    inverse = np.empty_like(rows)
    inverse[rows] = np.arange(len(rows))
    return values.take(inverse, 0)


def segment_sum(values: Array, segment: Array, segments: int) -> Array:
    return _reduce_at(np.add, 0, values, segment, segments)


def segment_prod(values: Array, segment: Array, segments: int) -> Array:
    return _reduce_at(np.multiply, 1, values, segment, segments)


def segment_min(values: Array, segment: Array, segments: int) -> Array:
    """Of integers. An empty segment gives the largest of 32 bits."""
    return _reduce_at(np.minimum, 2**31 - 1, values, segment, segments)


def _reduce_at(how: np.ufunc, start: int, values: Array, segment: Array, segments: int) -> Array:
    result = np.full(segments, start, values.dtype)
    how.at(result, segment, values)
    return result


def sorted_segment_max(matrix: Array, segment: Array, segments: int) -> Array:
    """Of rows of floats. An empty segment gives the lowest float."""
    counts = np.bincount(segment, minlength=segments)
    last = counts.cumsum() - 1
    order = argsort(-counts)[: np.count_nonzero(counts)]
    result = np.full((segments, matrix.shape[1]), np.finfo(matrix.dtype).min)
    # Segments of about one length, padded with a row of their own: far faster than `reduceat`.
    for start in range(0, len(order), _SEGMENTS_AT_ONCE):
        some = order[start : start + _SEGMENTS_AT_ONCE]
        back = np.minimum(np.arange(counts[some[0]])[:, None], counts[some] - 1)
        result[some] = reduce_max(matrix.take(last[some] - back, 0), 0)
    return result


def matmul(left: Array, right: Array) -> Array:
    """Of two matrices, or two stacks of them.

    In float32 a row's result is the same, to the bit, among any others. Words' projections are
    cached, and a resumed bulk run must write the bytes of an unbroken one.
    """
    small = left.shape[-2] * left.shape[-1] * right.shape[-1] <= _ONE_THREAD
    if small and left.dtype == DOUBLE:
        return left @ right
    if left.shape[:-1] == (1,):  # one row has a kernel of its own, which rounds differently
        return product(left.repeat(2, 0), right)[:1]
    return product(left, right)


def cond(flag: Array, then: Callable[[], T], otherwise: Callable[[], T]) -> T:
    return then() if flag else otherwise()


def scan(
    step: Callable[[Array, Array], tuple[Array, Array]],
    state: Array,
    rows: Array,
    counts: Array,
    output: Rows,
) -> Array:
    """Call `step(state, the next of rows)` for each of `counts`, and join its outputs."""
    outputs = []
    for start, end in pairwise([0, *counts.cumsum().tolist()]):
        state, result = step(state, rows[start:end])
        outputs.append(result)
    return np.concatenate(outputs)


def in_pieces(work: Callable[[Array, Array], State], edges: Array, *outputs: Rows) -> State:
    """Join `work(start, end)` over consecutive `edges`. Pieces bound memory, and fit a cache."""
    pieces = [work(start, end) for start, end in pairwise(edges.tolist())]
    return pieces[0] if len(pieces) == 1 else tuple(map(np.concatenate, zip(*pieces, strict=True)))


def spell(strings: Sequence[str]) -> Spelling:
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), "<i4")
    return Spelling(codes, np.fromiter(map(len, strings), INT, len(strings)))


def write(spelling: Spelling) -> Array:
    """The inverse of `spell`."""
    codes, lengths = spelling
    # `split` makes strings several times faster than slices do.
    separator = next(code for code in count() if code not in codes)
    is_letter = np.ones(len(codes) + len(lengths), bool)
    is_letter[(lengths + 1).cumsum() - 1] = False
    parted = np.full(len(is_letter), separator, "<i4")
    parted[is_letter] = codes
    strings = parted.tobytes().decode("utf-32-le", "surrogatepass").split(chr(separator))
    return np.fromiter(strings, object, len(lengths))


def _unique_strings(strings: Array) -> tuple[Array, Array]:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    place = np.fromiter(map(numbers.__getitem__, strings.tolist()), INT, len(strings))
    return np.fromiter(numbers, object, len(numbers)), place


def unique_pieces(codes: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The distinct strings at these stretches, which hold no NUL, and each stretch's place."""
    # Making a string holds the interpreter lock. Most tokens fit a number, which can be sorted.
    narrow = np.zeros(len(codes) + 8, np.uint8)
    narrow[: len(codes)] = codes
    fits = end - start <= 8
    wide = end.searchsorted(places(codes > 255), "right")
    fits[wide[wide < len(end)]] = False
    short, others = places(fits), places(~fits)
    eights: Array = np.ndarray(len(codes), "<u8", narrow, strides=1)
    keys, key = np.unique(
        eights[start[short]] & _FIRST_BYTES[end[short] - start[short]], return_inverse=True
    )
    example = np.empty(len(keys), INT)
    example[key] = short
    written = np.concatenate([example, others])
    sizes = end[written] - start[written]
    at = (end[written] - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
    strings, number = _unique_strings(write(Spelling(codes.take(at), sizes)))
    place = np.empty(len(start), INT)
    place[short], place[others] = number[key], number[len(keys) :]
    return strings, place


def is_among(strings: Array, wanted: Collection[str]) -> Array:
    return np.fromiter(map(wanted.__contains__, strings), bool, len(strings))


class Table:
    """Numbers strings from `first`. Any other string gets `absent`."""

    def __init__(self, strings: Sequence[str], first: int, absent: int) -> None:
        self._numbers, self._absent = dict(zip(strings, count(first))), absent

    def lookup(self, strings: Array) -> Array:
        numbers = map(self._numbers.get, strings, repeat(self._absent))
        return np.fromiter(numbers, INT, len(strings))
