"""JSON as a stream of values: those on its lines, in an array, or one after another."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from keras_orthner.errors import FileError
from keras_orthner.formats.json_records import EXAMPLE
from keras_orthner.formats.source import MAX_RECORD, Reading

_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # NaN is a missing value
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")  # joined files keep their byte-order marks
_LONGEST_LITERAL = 12  # such as -Infinity, or an escaped surrogate pair
_MAX_DEPTH = 100
_ON_EACH_LINE = f"Write one object on each line, such as {EXAMPLE}"
_MEND = "Mend it there, or export the file again"


class Value(NamedTuple):
    line: int
    number: int  # its line in JSON Lines, and otherwise its place
    content: Any


def recognise(head: str) -> bool:
    if re.match(r'\s*(\[\s*)?\{\s*"', head):
        return True
    if re.match(r'\s*\[\s*(\]|"|\[\s*")', head):  # so may a translated title start
        with suppress(ValueError, RecursionError):
            return bool(json.loads(head) is not None)
        return bool(re.match(r'\s*\[\s*\[?\s*"(?:[^"\\]|\\.)*"\s*,\s*["{]', head))
    return False


def is_lines(head: str) -> bool:
    """Whether each value has one line. A bad first line does not make the next ones unreadable."""
    first, second, *_ = [*filter(str.strip, re.split(r"[\r\n]+", head, maxsplit=20)), "{", "{"]
    if first.lstrip().startswith("["):
        return False
    with suppress(ValueError, RecursionError):
        return bool(json.loads(first) is not None)
    return second.startswith("{") or not first.lstrip().startswith("{")


def values(reading: Reading) -> Iterator[Value]:
    return _on_lines(reading) if is_lines(reading.head) else _in_stream(reading)


def _on_lines(reading: Reading) -> Iterator[Value]:
    for line, row in reading.pieces():
        if row.isspace():
            continue
        try:
            content = _DECODER.decode(row.lstrip("\ufeff"))
        except json.JSONDecodeError as error:
            reading.reject(_not_json(reading, line, error.msg, error.pos + 1, _ON_EACH_LINE))
        except (RecursionError, ValueError):
            reading.reject(_too_deep(reading, line))
        else:
            if _is_writable(reading, line, row, content):
                yield Value(line, line, content)


def _in_stream(reading: Reading) -> Iterator[Value]:
    window, numbers = _Window(reading), count(1)
    while opening := window.peek():
        if opening != "[":
            yield from window.value(next(numbers))
            continue
        window.take("[")
        more = window.peek() != "]" or not window.take("]")
        while more:
            yield from window.value(next(numbers))
            more = window.take(",]") == ","


class _Window:
    """The part of the text that is being parsed. It grows to hold one value, and no more."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._blocks = reading, reading.blocks()
        self._text, self._at, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space; none at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._advance(space.end())
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1]

    def take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            problem = f"Expecting {' or '.join(map(repr, expected))}"
            raise _not_json(self._reading, self._line, problem, None, _MEND)
        self._at += 1
        return found

    def value(self, number: int) -> Iterator[Value]:
        self.peek()
        while True:
            try:
                content, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                near_end = len(self._text) - error.pos <= _LONGEST_LITERAL
                if not (near_end or error.msg.startswith("Unterminated")) or not self._grow():
                    self._advance(error.pos)
                    raise _not_json(self._reading, self._line, error.msg, None, _MEND) from None
            except (RecursionError, ValueError):
                raise _too_deep(self._reading, self._line) from None
        line, source = self._line, self._text[self._at : end]
        self._advance(end)
        if _is_writable(self._reading, line, source, content):
            yield Value(line, number, content)

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _grow(self) -> bool:
        """Double what is left, so that a long value is parsed a few times only."""
        left = len(self._text) - self._at
        if left > MAX_RECORD:
            raise self._reading.too_long(self._line, "value")
        blocks, size = [], 0
        while size <= min(left, MAX_RECORD - left) and (block := next(self._blocks, "")):
            blocks.append(block)
            size += len(block)
        if blocks:
            self._text, self._at = "".join([self._text[self._at :], *blocks]), 0
        return bool(blocks)


def _is_writable(reading: Reading, line: int, source: str, content: Any) -> bool:
    """Reject what Python can parse but could not write again."""
    if source.count("[") + source.count("{") > _MAX_DEPTH and _is_too_deep(content):
        reading.reject(_too_deep(reading, line))
        return False
    if _ESCAPED_SURROGATE.search(source):
        try:
            json.dumps(content, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            cause = "a string holds half of a surrogate pair"
            reading.reject(reading.error(line, cause, "Restore the character that was cut"))
            return False
    return True


def _is_too_deep(content: Any) -> bool:
    level = [content] if isinstance(content, list | dict) else []
    for _ in range(_MAX_DEPTH):
        inside = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [item for items in inside for item in items if type(item) in (list, dict)]
        if not level:
            return False
    return True


def _not_json(
    reading: Reading, line: int, problem: str, column: int | None, remedy: str
) -> FileError:
    problem = problem.removesuffix(" at").removesuffix(" starting")
    place = f" at column {column}" if column else ""
    return reading.error(line, f"this is not JSON ({problem}{place})", remedy)


def _too_deep(reading: Reading, line: int) -> FileError:
    cause = f"a value is over {_MAX_DEPTH} levels deep, or a number is too long"
    return reading.error(line, cause, "Leave it out")
