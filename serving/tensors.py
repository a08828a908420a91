"""Arrays to TensorProtos and back, in both of TensorFlow Serving's encodings.

TensorFlow's own functions will not do: they choose the encoding themselves, cannot read
strings from `tensor_content`, and handle strings one at a time.
"""

from __future__ import annotations

import math
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from serving.protocol import tf

_FIELDS = {
    tf.string: "string_val",
    tf.int32: "int_val",
    tf.int64: "int64_val",
    tf.float32: "float_val",
    tf.float64: "double_val",
    tf.bool: "bool_val",
}
_ARRAY_TYPES = {dtype.as_datatype_enum: np.dtype(dtype.as_numpy_dtype) for dtype in _FIELDS}
_PROTO_TYPES = {array_type: number for number, array_type in _ARRAY_TYPES.items()}
_FIELD_NAMES = {dtype.as_datatype_enum: field for dtype, field in _FIELDS.items()}
_MAX_RANK = 32  # NumPy's
_VALUES_AT_ONCE = 2**16  # bounds a list of Python's numbers, and lets other threads run between


def array_type(proto_type: int) -> np.dtype[Any]:
    """NumPy's type for a DataType number. Strings are objects that hold bytes."""
    if proto_type not in _ARRAY_TYPES:
        raise ValueError(f"data type {proto_type} is not supported")
    return _ARRAY_TYPES[proto_type]


def write_tensor(array: np.ndarray, proto: Any, *, as_content: bool = False) -> None:
    """Fill `proto` in place, which spares a copy: its typed field, or else `tensor_content`."""
    proto.dtype = _PROTO_TYPES[array.dtype]
    for size in array.shape:
        proto.tensor_shape.dim.add(size=size)
    if not as_content:
        field, values = getattr(proto, _FIELD_NAMES[proto.dtype]), array.ravel()
        for first in range(0, values.size, _VALUES_AT_ONCE):
            field.extend(values[first : first + _VALUES_AT_ONCE].tolist())
    elif array.dtype == object:
        strings = array.ravel().tolist()
        proto.tensor_content = b"".join([*(_varint(len(s)) for s in strings), *strings])
    else:
        proto.tensor_content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()


def count_values(proto: Any) -> int:
    """What a tensor expands to, if it is well formed. An empty dimension counts as one."""
    return math.prod(max(1, dimension.size) for dimension in proto.tensor_shape.dim[:_MAX_RANK])


def read_tensor(proto: Any) -> np.ndarray:
    """Read either encoding. A malformed tensor raises ValueError."""
    dtype = array_type(proto.dtype)
    shape = [dimension.size for dimension in proto.tensor_shape.dim[: _MAX_RANK + 1]]
    if proto.tensor_shape.unknown_rank or len(shape) > _MAX_RANK or min(shape, default=0) < 0:
        raise ValueError(f"the shape {shape} is unknown or has too many dimensions")
    count = math.prod(shape)
    if content := proto.tensor_content:
        if dtype.hasobject:
            return np.array(_split_strings(content, count), object).reshape(shape)
        return np.frombuffer(content, dtype.newbyteorder("<")).reshape(shape)
    values = getattr(proto, _FIELD_NAMES[proto.dtype])[:count]
    # As in TensorFlow, the last value stands for all that are left out.
    filler = values[-1:] or [b"" if dtype.hasobject else 0]
    return np.array(values + filler * (count - len(values)), dtype).reshape(shape)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _split_strings(content: bytes, count: int) -> list[bytes]:
    """`content` holds every string's length as a varint, and then every string's bytes."""
    lengths: list[int] = []
    position = length = shift = 0
    while len(lengths) < count and position < len(content) and shift < 64:
        byte = content[position]
        position += 1
        length |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            lengths.append(length)
            length = shift = 0
    if len(lengths) < count or position + sum(lengths) != len(content):
        raise ValueError(f"tensor_content does not hold {count} strings")
    return [content[start:end] for start, end in pairwise(accumulate(lengths, initial=position))]
