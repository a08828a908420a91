"""The JSON of a REST prediction, in TensorFlow Serving's row and columnar formats."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from serving.embedded import limits
from serving.embedded.memory import Share
from serving.embedded.pieces import Arrays, size_of
from serving.embedded.refusal import invalid
from serving.embedded.steps import Steps, cost_of_copying
from serving.embedded.version import DEFAULT_SIGNATURE, Version
from serving.tensors import array_type

_JSON_TYPES = {"i": (int,), "f": (int, float), "b": (bool,)}  # by NumPy's kind
_VALUES_AT_ONCE = 30_000  # no other thread runs Python while `json` encodes them


def parse_json(body: bytearray) -> Steps[Any]:
    """Empties `body`."""
    yield cost_of_copying(len(body))
    # Each value follows one of these, and takes far more memory than they do.
    marks = sum(map(body.count, b",[{"))
    if marks > limits.MAX_VALUES:
        raise invalid(
            f"The body has {marks:,} commas and opening brackets, and the limit is "
            f"{limits.MAX_VALUES:,} values. Send fewer rows."
        )
    copying = cost_of_copying(len(body))
    try:
        yield copying
        text = body.decode("utf-8-sig")
        body.clear()
        yield max(copying, marks)
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise invalid(f"The body is not JSON in UTF-8: {error}.") from error
    del text
    yield max(copying, marks)  # for the caller's reading of it
    return parsed


def predict_json(body: bytearray, version: Version, share: Share) -> Steps[list[bytes]]:
    """Answer the body of a `:predict` request in the format that it uses."""
    name, inputs, by_rows = _inputs(version, (yield from parse_json(body)))
    outputs = yield from version.run(name, inputs, share)
    chunks = yield from (_row_reply if by_rows else _columnar_reply)(outputs)
    share.add(sum(map(len, chunks)))
    return chunks


def _inputs(version: Version, request: Any) -> tuple[str, Arrays, bool]:
    """The signature's name, its inputs, and whether they came as rows."""
    if not isinstance(request, dict) or ("instances" in request) == ("inputs" in request):
        raise invalid('The body must be an object with either "instances" or "inputs".')
    name = request.get("signature_name", "")
    if not isinstance(name, str):
        raise invalid('"signature_name" must be a string.')
    name = name or DEFAULT_SIGNATURE
    expected = version.signature(name).inputs
    if "instances" in request:
        columns = _columns(request["instances"], expected)
    else:
        columns = _named(request["inputs"], expected)
    version.check_inputs(name, columns)
    inputs = {alias: _array(alias, columns[alias], expected[alias].dtype) for alias in expected}
    return name, inputs, "instances" in request


def _named(value: Any, expected: Collection[str]) -> dict[str, Any]:
    """A signature's only input may come without its name."""
    if isinstance(value, dict) and set(value) != {"b64"}:
        return value
    if len(expected) != 1:
        raise invalid(f"Give an object that names the inputs {sorted(expected)}.")
    return dict.fromkeys(expected, value)


def _columns(instances: Any, expected: Collection[str]) -> dict[str, Any]:
    if not isinstance(instances, list) or not instances:
        raise invalid('"instances" must be a list that is not empty.')
    rows = [_named(instance, expected) for instance in instances]
    if any(row.keys() != rows[0].keys() for row in rows):
        raise invalid("Every instance must name the same inputs.")
    return {alias: [row[alias] for row in rows] for alias in rows[0]}


def _row_reply(outputs: Arrays) -> Steps[list[bytes]]:
    counts = {array.shape[:1] for array in outputs.values()}
    if len(counts) > 1 or () in counts:
        raise invalid('The outputs differ in their first dimension. Use "inputs".')

    def predictions(rows: slice) -> list[Any]:
        columns = (_lists(alias, array[rows]) for alias, array in outputs.items())
        return [
            _bare_if_alone(dict(zip(outputs, row, strict=True)))
            for row in zip(*columns, strict=True)
        ]

    return [b'{"predictions": ', *(yield from _list(predictions, list(outputs.values()))), b"}"]


def _columnar_reply(outputs: Arrays) -> Steps[list[bytes]]:
    named = len(outputs) > 1
    chunks = [b'{"outputs": {' if named else b'{"outputs": ']
    for number, (alias, array) in enumerate(outputs.items()):
        if named:
            chunks.append(f"{', ' if number else ''}{json.dumps(alias)}: ".encode())
        chunks += yield from _column(alias, array)
    return [*chunks, b"}}" if named else b"}"]


def _column(alias: str, array: np.ndarray) -> Steps[list[bytes]]:
    if not array.ndim:
        return [json.dumps(_lists(alias, array)).encode()]
    return (yield from _list(lambda rows: _lists(alias, array[rows]), [array]))


def _list(items: Callable[[slice], list[Any]], arrays: list[np.ndarray]) -> Steps[list[bytes]]:
    """The JSON of a list with an item for each row of the arrays, a few rows at a time."""
    count = len(arrays[0])
    stride = max(1, _VALUES_AT_ONCE * count // max(1, sum(array.size for array in arrays)))
    chunks = [b"["]
    for first in range(0, count, stride):
        rows = slice(first, first + stride)
        yield cost_of_copying(sum(size_of(array[rows]) for array in arrays))
        chunks.append((", " * bool(first) + json.dumps(items(rows))[1:-1]).encode())
    return [*chunks, b"]"]


def _bare_if_alone(outputs: Mapping[str, Any]) -> Any:
    return next(iter(outputs.values())) if len(outputs) == 1 else outputs


def _array(alias: str, nested: Any, proto_type: int) -> np.ndarray:
    try:
        dtype = array_type(proto_type)
        grid = np.array(nested, object)  # rows of unequal length stay lists, and are refused
        values = [_value(value, dtype) for value in grid.ravel().tolist()]
        array = np.array(values, np.int64 if dtype.kind == "i" else dtype)
        if dtype.kind == "i" and (array != array.astype(dtype)).any():
            raise ValueError(f"a number does not fit {dtype}")
    except (ValueError, OverflowError) as error:
        raise invalid(f"The input {alias} is malformed: {error}.") from error
    return array.astype(dtype, copy=False).reshape(grid.shape)


def _value(value: Any, dtype: np.dtype[Any]) -> Any:
    match value:
        case str() if dtype.hasobject:
            # A lone surrogate becomes invalid UTF-8, which the model reports in its row.
            return value.encode(errors="surrogatepass")
        case {"b64": str(encoded)} if dtype.hasobject:
            return base64.b64decode(encoded, validate=True)
        case list():
            raise ValueError("its lists differ in length")
    if type(value) not in _JSON_TYPES.get(dtype.kind, ()):
        raise ValueError(f"{value!r:.40} is not of type {'string' if dtype.hasobject else dtype}")
    return value


def _lists(alias: str, array: np.ndarray) -> Any:
    if array.dtype != object:
        return array.tolist()
    strings = array.ravel().tolist()
    values: list[Any]
    if alias.endswith("_bytes"):
        values = [{"b64": base64.b64encode(string).decode()} for string in strings]
    else:
        values = [string.decode(errors="replace") for string in strings]
    return np.array(values, object).reshape(array.shape).tolist()
