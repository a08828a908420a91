"""The JSON of a REST prediction, in TensorFlow Serving's row and columnar formats."""

from __future__ import annotations

import base64
import json
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from serving.embedded.refusal import invalid
from serving.embedded.version import DEFAULT_SIGNATURE, Version
from serving.tensors import array_type

_JSON_TYPES = {"i": (int,), "f": (int, float), "b": (bool,)}  # by NumPy's kind


def predict_json(version: Version, body: bytes) -> str:
    """Answer the body of a `:predict` request in the format that it uses."""
    try:
        request = json.loads(body.decode())
    except (ValueError, RecursionError) as error:
        raise invalid(f"The body is not JSON in UTF-8: {error}.") from error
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
    outputs = {alias: _lists(alias, array) for alias, array in version.run(name, inputs).items()}
    if "instances" in request:
        return json.dumps({"predictions": _rows(outputs)})
    return json.dumps({"outputs": _bare_if_alone(outputs)})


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


def _rows(outputs: Mapping[str, Any]) -> list[Any]:
    try:
        rows = list(zip(*outputs.values(), strict=True))
    except (TypeError, ValueError) as error:
        raise invalid('The outputs differ in their first dimension. Use "inputs".') from error
    return [_bare_if_alone(dict(zip(outputs, row, strict=True))) for row in rows]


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
