"""The array operations that inference is written in: `numpy_ops` and `tensorflow_ops`.

Both modules have the same names, which `numpy_ops` documents. Arithmetic, comparison and slicing
are Python's own operators.
"""

from typing import Any, NamedTuple

Ops = Any  # one of the two modules
Array = Any  # an ndarray or a Tensor


class Spelling(NamedTuple):
    """Strings as code points, end to end."""

    codes: Array
    lengths: Array


class Rows(NamedTuple):
    """What a loop yields: any number of rows of this type and shape."""

    dtype: Any
    shape: tuple[int, ...] = ()
