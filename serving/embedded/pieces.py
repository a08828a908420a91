"""Cuts a request into runs of rows, and joins their outputs as if it had run whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from serving.embedded import limits
from serving.embedded.memory import Share
from serving.embedded.refusal import invalid
from serving.embedded.steps import PIECE, Steps, cost_of_copying

Arrays = Mapping[str, np.ndarray]

TOKEN_COST = 6  # also the least that a row costs
_PADDING_PER_COST = 8
_PADDING = {"i": -1, "O": b""}  # the signatures' own, by NumPy's kind; all others pad with 0


def cut(costs: Sequence[int]) -> Iterator[tuple[slice, int]]:
    """Each piece's rows and cost. A row that costs more than a piece goes alone."""
    first = total = longest = cost = 0
    for row, own in enumerate(costs):
        total, longest = total + own, max(longest, own)
        grown = max(total, (row + 1 - first) * longest // _PADDING_PER_COST)
        if grown > PIECE and row > first:
            yield slice(first, row), cost
            first, total, longest, grown = row, own, own, own
        cost = grown
    yield slice(first, len(costs)), cost


def run_in_pieces(run: Callable[[Arrays], Arrays], inputs: Arrays, share: Share) -> Steps[Arrays]:
    """What `run(inputs)` would return, unless that is over a limit."""
    yield cost_of_copying(sum(array.size for array in inputs.values()) * limits.VALUE_BYTES)
    costs = _row_costs(inputs)
    share.add(sum(map(size_of, inputs.values())))
    pieces = list(cut(costs))
    if len(pieces) == 1:
        yield pieces[0][1]
        outputs = run(inputs)
        size = sum(map(size_of, outputs.values()))
        check_reply(size)
        share.add(size)
        return outputs
    if any(array.shape[:1] != (len(costs),) for array in inputs.values()):
        raise invalid("The inputs differ in their first dimension, which is the batch.")
    parts: dict[str, list[np.ndarray]] = {}
    row_values: dict[str, int] = {}
    strings = size = 0
    for rows, cost in pieces:
        yield cost
        for alias, part in run({name: array[rows] for name, array in inputs.items()}).items():
            if part.shape[:1] != (rows.stop - rows.start,):
                raise invalid(f"The output {alias} has no row for each input. Send fewer rows.")
            parts.setdefault(alias, []).append(part)
            row_values[alias] = max(row_values.get(alias, 0), part.size // len(part))
            strings += _string_bytes(part)
        # The rows still to come will be at least as wide, so a refusal need not wait for them.
        least = strings + len(costs) * sum(row_values.values()) * limits.VALUE_BYTES
        check_reply(least)
        share.add(least - size)
        size = least
    yield cost_of_copying(size)
    return {alias: _joined(arrays) for alias, arrays in parts.items()}


def size_of(array: np.ndarray) -> int:
    return array.size * limits.VALUE_BYTES + _string_bytes(array)


def check_reply(size: int) -> None:
    if size > limits.MAX_REPLY_BYTES:
        raise invalid(
            f"The reply would be over the limit of {limits.MAX_REPLY_BYTES:,} bytes. "
            "Send fewer rows, and long texts apart from short ones."
        )


def check_values(count: int) -> None:
    if count > limits.MAX_VALUES:
        raise invalid(
            f"The request expands to {count:,} values, and the limit is {limits.MAX_VALUES:,}. "
            "Send fewer rows."
        )


def _string_bytes(array: np.ndarray) -> int:
    return sum(map(len, array.ravel().tolist())) if array.dtype == object else 0


def _row_costs(inputs: Arrays) -> list[int]:
    """Measures the rows, and refuses those that are too much work."""
    batched = [array for array in inputs.values() if array.ndim]
    rows = max((len(array) for array in batched), default=0)
    tokens = max((array.shape[1] for array in batched if array.ndim > 1), default=1)
    if tokens > limits.MAX_ROW_TOKENS:
        raise invalid(
            f"A row has {tokens:,} tokens, and the limit is {limits.MAX_ROW_TOKENS:,}. "
            "Give one sentence in each row."
        )
    check_values(rows * max(tokens, 1))  # the graph pads an input that is empty to fit the others
    lengths = np.zeros(rows, np.int64)
    for array in batched:
        if array.dtype == object and array.size:
            each = np.fromiter(map(len, array.flat), np.int64, array.size)
            lengths[: len(array)] += each.reshape(len(array), -1).sum(1)
    if (expanded := int(lengths.sum())) > limits.MAX_REQUEST_BYTES:
        raise invalid(
            f"The request's strings expand to {expanded:,} bytes, and the limit is "
            f"{limits.MAX_REQUEST_BYTES:,}. Send fewer rows."
        )
    if rows * (longest := int(lengths.max(initial=0))) > limits.MAX_PADDED_BYTES:
        raise invalid(
            f"{rows:,} rows times the longest, of {longest:,} bytes, is over the limit of "
            f"{limits.MAX_PADDED_BYTES:,}. A reply's rows are all as wide as its widest, so "
            "send long texts apart from short ones."
        )
    costs: list[int] = np.maximum(lengths, max(tokens, 1) * TOKEN_COST).tolist()
    return costs


def _joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    dtype = parts[0].dtype
    widths = map(max, zip(*(part.shape[1:] for part in parts), strict=True))
    whole = np.empty((sum(map(len, parts)), *widths), dtype)
    whole.fill(_PADDING.get(dtype.kind, 0))  # np.full would make a string for each cell
    first = 0
    for part in parts:
        whole[first:][tuple(map(slice, part.shape))] = part
        first += len(part)
    return whole
