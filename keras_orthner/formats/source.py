"""An input file, and the one place where its bytes become text."""

from __future__ import annotations

import codecs
import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from keras_orthner.errors import FileError, OrthnerError

Notes = Counter[str]
"""How often each thing was repaired or left out, keyed by a plural phrase for the user."""

_HEAD_BYTES = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read. With `annotated`, input that cannot hold mentions is refused.

    With `on_bad_record`, a bad record that leaves the next ones readable goes there.
    With `skip_bad_mentions`, a faulty mention is left out and counted.
    With `ignore_mentions`, for a caller that replaces them, readers need not look at any.
    """

    format: str | None = None
    encoding: str = "utf-8"
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    annotated: bool = False
    on_bad_record: Callable[[FileError], None] | None = None
    skip_bad_mentions: bool = False
    ignore_mentions: bool = False

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise OrthnerError(
                f"There is no encoding {self.encoding!r}. Give one such as cp1252 or utf-16."
            ) from None


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or standard input if `path` is None.

    `relative` is its path below the folder that was given, or else its file name.
    `name` is unique among the inputs, and names the documents that have no id of their own.
    """

    path: Path | None
    relative: Path
    name: str

    def __str__(self) -> str:
        return str(self.path or "standard input")


def suffix_of(path: Path) -> str:
    """The lower-case extension, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class Reading:
    """An open source, to be read once. `head` is its first text, for telling formats apart."""

    def __init__(
        self, source: Source, stream: io.BufferedIOBase, options: ReadOptions, notes: Notes
    ) -> None:
        self.source, self.options, self.notes = source, options, notes
        self.is_utf8 = codecs.lookup(options.encoding).name in ("utf-8", "utf-8-sig")
        self._encoding = "utf-8-sig" if self.is_utf8 else options.encoding
        self._unpacked = isinstance(stream, gzip.GzipFile)
        head, self.binary = _peek(stream)
        self.head = head.decode(self._encoding, "replace")

    def error(self, line: int | None, cause: str, remedy: str) -> FileError:
        return FileError(str(self.source), line, cause, remedy)

    def reject(self, error: FileError) -> None:
        """Raise the fault of one record, unless the options ask to go on without it."""
        if self.options.on_bad_record is None:
            raise error
        self.options.on_bad_record(error)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The bytes, for a format that is read from its end."""
        path = self.source.path
        if path and path.is_file() and not self._unpacked:
            with path.open("rb") as file:
                yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(self.binary, copy)
                yield copy

    def numbered(self, number: int) -> str:
        """An id for a document that has none."""
        return f"{self.source.name}-{number}"

    def pieces(self, size: int = -1) -> Iterator[tuple[int, str]]:
        """Yield numbered lines with their ends, cut into pieces of at most `size` characters."""
        line = 1
        with io.TextIOWrapper(self.binary, self._encoding, newline="") as text:
            try:
                while piece := text.readline(size):
                    yield line, piece
                    line += piece[-1] in "\r\n"
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise self.undecodable(line) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield numbered lines without their ends."""
        return ((number, line.rstrip("\r\n")) for number, line in self.pieces())

    def text(self) -> str:
        """All of the text, with its line ends as they are."""
        return "".join(piece for _, piece in self.pieces())

    def undecodable(self, line: int | None) -> FileError:
        return self.error(
            line,
            f"this is not {self.options.encoding} text",
            "Give the file's encoding with --encoding, such as cp1252 or utf-16",
        )


@contextmanager
def open_source(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Reading]:
    with ExitStack() as stack:
        file: Any = stack.enter_context(source.path.open("rb")) if source.path else sys.stdin.buffer
        head, stream = _peek(file)
        try:
            if head.startswith(_GZIP_MAGIC):
                unpacked = stack.enter_context(gzip.GzipFile(fileobj=stream))
                yield Reading(source, unpacked, options, notes)
            elif source.relative.suffix.lower() == ".gz" and _GZIP_MAGIC.startswith(head):
                raise EOFError
            else:
                yield Reading(source, stream, options, notes)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            cause = "the compressed data is cut short or damaged"
            raise FileError(str(source), None, cause, "Download or copy it again") from None


def _peek(stream: io.BufferedIOBase) -> tuple[bytes, io.BufferedReader]:
    """The first bytes, and a stream that still starts with them: a pipe cannot be rewound."""
    head = stream.read(_HEAD_BYTES)
    return head, io.BufferedReader(_Rejoined(head, stream), _HEAD_BYTES)


class _Rejoined(io.RawIOBase):
    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head = io.BytesIO(head)
        # A terminal would wait for a second Ctrl-D if it were read again.
        self._rest = rest if len(head) == _HEAD_BYTES else self._head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)
