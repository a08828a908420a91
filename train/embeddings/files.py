"""Reads word2vec (text or binary) and GloVe files, a few thousand rows at a time."""

from __future__ import annotations

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from io import BufferedIOBase
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from keras_orthner.errors import FileError
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.tables import TextRules, text_rules
from keras_orthner.inference.text.words import word_keys

COMMON_WORDS = 100_000
_ROWS_AT_ONCE = 10_000
_LONGEST_LINE = 1 << 20
# Raw floats may hold a newline, or a digit, but hardly a number and then the line's end.
_TEXT_ROW = re.compile(rb"(\s[-+.\deE]+){2}\s*\Z|\d\.\d+\s*\Z")
_REMEDY = "Give a whole file of vectors in the format of word2vec or GloVe"


class Vectors(NamedTuple):
    """A word's vector is its row of `values` times its `scale`."""

    words: tuple[str, ...]
    values: np.ndarray  # [words, size], int8
    scale: np.ndarray  # [words]

    def restored(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.values[rows] * self.scale[rows, None]


class _Row(NamedTuple):
    word: bytes
    numbers: bytes
    line: int | None


def read_vectors(
    path: Path,
    wanted: Collection[str] = (),
    common: int = COMMON_WORDS,
    rules: TextRules | None = None,
) -> Vectors:
    """Keep the first `common` words, which are the commonest, and any later one in `wanted`.

    Words are stored in lower case; of two that then agree, the first is kept.
    """
    words: dict[str, None] = {}
    values, scales, characters = [], [], Characters(numpy_ops, rules or text_rules())
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            rows, parse = _rows(file, path)
            while batch := list(islice(rows, _ROWS_AT_ONCE)):
                kept = []
                for key, row in zip(_keys(batch, characters), batch, strict=True):
                    if key not in words and (len(words) < common or key in wanted):
                        words[key] = None
                        kept.append(_numbers(row, parse, path))
                if kept:
                    matrix = np.stack(kept)
                    scales.append(np.maximum(np.abs(matrix).max(1), 1e-12) / np.float32(127))
                    values.append(np.rint(matrix / scales[-1][:, None]).astype("int8"))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise FileError(
            path, None, "the compressed data is damaged or cut short", _REMEDY
        ) from error
    if not words:
        raise FileError(path, None, "there is no vector in it", _REMEDY)
    return Vectors(tuple(words), np.concatenate(values), np.concatenate(scales))


def _keys(rows: list[_Row], characters: Characters) -> list[str]:
    # word2vec cuts long words at a byte, which may be inside a character.
    words = [row.word.decode(errors="replace") for row in rows]
    return list(word_keys(characters, words))


def _numbers(row: _Row, parse: Callable[[bytes], np.ndarray], path: Path) -> np.ndarray:
    try:
        return np.asarray_chkfinite(parse(row.numbers))
    except ValueError:
        word = row.word.decode(errors="replace")[:40]
        raise FileError(
            path, row.line, f"the vector of {word!r} is not all numbers", _REMEDY
        ) from None


def _rows(file: BufferedIOBase, path: Path) -> tuple[Iterator[_Row], Callable[[bytes], np.ndarray]]:
    first = file.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    fields = first.split()
    if len(fields) != 2 or not all(field.isdigit() for field in fields):
        size = len(list(takewhile(_is_number, reversed(fields[1:]))))
        if not size:
            raise FileError(path, 1, "this is neither a header nor a word and its vector", _REMEDY)
        return _text_rows(enumerate(chain([first], file), 1), size, path), _parse_text
    count, size = map(int, fields)
    start = file.readline(_LONGEST_LINE)
    if _TEXT_ROW.search(start):
        rows, parse = _text_rows(enumerate(chain([start], file), 2), size, path), _parse_text
    else:
        rows, parse = _binary_rows(file, start, size), _parse_binary
    return _counted(rows, count, path), parse


def _parse_binary(numbers: bytes) -> np.ndarray:
    return np.frombuffer(numbers, "<f4")


def _parse_text(numbers: bytes) -> np.ndarray:
    return np.array(numbers.split(), "float32")


def _text_rows(lines: Iterable[tuple[int, bytes]], size: int, path: Path) -> Iterator[_Row]:
    for line, content in lines:
        if not (fields := content.rsplit(None, size)):
            continue
        word = fields[0]
        *start, last = word.split() or [b""]
        # A word may hold spaces, but one that ends in a fraction is a row that is too long.
        if (
            len(fields) <= size
            or not _is_number(fields[1])
            or (start and b"." in last and _is_number(last))
        ):
            found = len(list(takewhile(_is_number, reversed(content.split()[1:]))))
            raise FileError(path, line, f"expected {size} numbers, found {found}", _REMEDY)
        yield _Row(word, content[len(word) :], line)


def _binary_rows(file: BufferedIOBase, buffer: bytes, size: int) -> Iterator[_Row]:
    at = 0
    while True:
        space = buffer.find(b" ", at)
        end = space + 1 + 4 * size
        if space >= 0 and end <= len(buffer):
            yield _Row(buffer[at:space].lstrip(b"\n"), buffer[space + 1 : end], None)
            at = end
        elif len(buffer) - at < _LONGEST_LINE and (more := file.read(_LONGEST_LINE)):
            buffer, at = buffer[at:] + more, 0
        else:
            return


def _counted(rows: Iterable[_Row], expected: int, path: Path) -> Iterator[_Row]:
    count = 0
    for row in rows:
        count += 1
        yield row
    if count != expected:
        raise FileError(
            path, None, f"the header gives {expected:,} words, and {count:,} follow", _REMEDY
        )


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
