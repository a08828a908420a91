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
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from keras_orthner.errors import FileError, OrthnerError

Notes = Counter[str]
"""How often each thing was repaired or left out, keyed by a plural phrase for the user."""

MAX_RECORD = 100_000_000
"""The characters of one line, record or text, and the bytes of a packed file read from its end."""

_HEAD_BYTES = 1 << 16
_MAGIC_BYTES = 512
_MAX_INFLATION = 200  # text packs about 5 to 1, and the most repetitive XML 30 to 1
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read. With `annotated`, input that cannot hold mentions is refused.

    With `on_bad_record`, a bad record that leaves the next ones readable goes there.
    With `skip_bad_mentions`, a faulty mention is left out and counted.
    With `ignore_mentions`, for a caller that replaces them, readers need not look at any.
    `tag_names` are the names of numbered tags. A plain text over `longest_text` is refused.
    """

    format: str | None = None
    encoding: str = "utf-8"
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    annotated: bool = False
    on_bad_record: Callable[[FileError], None] | None = None
    skip_bad_mentions: bool = False
    ignore_mentions: bool = False
    tag_names: tuple[str, ...] = ()
    longest_text: int = MAX_RECORD

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise OrthnerError(
                f"There is no encoding {self.encoding!r}. Give one such as cp1252 or utf-16."
            ) from None


@dataclass(frozen=True, slots=True)
class Source:
    """A file; or, if `path` is None, standard input or a member of `archive`.

    `relative` is its path below the folder that was given, or else its file name.
    `name` is unique among the inputs, and names the documents that have no id of their own.
    """

    path: Path | None
    relative: Path
    name: str
    archive: str | None = None

    def __str__(self) -> str:
        if self.archive:
            return f"{self.archive}/{self.relative.as_posix()}"
        return str(self.path or "standard input")


def suffix_of(path: Path) -> str:
    """The lower-case extension, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class Reading:
    """An open source, to be read once. `head` is its first text, and `magic` its first bytes."""

    def __init__(
        self,
        source: Source,
        stream: io.BufferedIOBase,
        options: ReadOptions,
        notes: Notes,
        file: _Rejoined,
    ) -> None:
        self._file = file  # as it is stored; the size of a pipe is what has come so far
        self.source, self.options, self.notes = source, options, notes
        self.is_utf8 = codecs.lookup(options.encoding).name in ("utf-8", "utf-8-sig")
        self._encoding = "utf-8-sig" if self.is_utf8 else options.encoding
        self._unpacked = isinstance(stream, gzip.GzipFile)
        peeked = _Rejoined(stream)
        self.binary = io.BufferedReader(peeked, _HEAD_BYTES)
        self.head = peeked.head.decode(self._encoding, "replace")
        self.magic = peeked.head[:_MAGIC_BYTES]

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
        elif self.source.archive:  # in memory: an archive is never unpacked to disk
            content = self.binary.read(MAX_RECORD + 1)
            if len(content) > MAX_RECORD:
                cause = f"this has over {MAX_RECORD:,} bytes, and is read from its end"
                raise self.error(None, cause, "Unpack it first")
            yield io.BytesIO(content)
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(self.binary, copy)
                yield copy

    def check_unpacked(self, size: int) -> None:
        """Refuse an archive or a workbook whose parts have too many bytes for its own size."""
        path = self.source.path
        packed = path.stat().st_size if path and path.is_file() else self._file.count
        if size > max(MAX_RECORD, _MAX_INFLATION * packed):
            cause = f"this unpacks to over {_MAX_INFLATION} times its size"
            raise self.error(None, cause, "If that is right, unpack it or save it as CSV first")

    def numbered(self, number: int) -> str:
        """An id for a document that has none."""
        return f"{self.source.name}-{number}"

    def pieces(self, size: int = -1) -> Iterator[tuple[int, str]]:
        """Yield numbered lines with their ends, cut into pieces of at most `size` characters."""
        line = 1
        with io.TextIOWrapper(self.binary, self._encoding, newline="") as text:
            try:
                while piece := text.readline(MAX_RECORD + 1 if size < 0 else size):
                    if len(piece) > MAX_RECORD:
                        raise self.too_long(line, "line")
                    yield line, piece
                    line += piece[-1] in "\r\n"
            except UnicodeError as error:
                raise self._undecodable_after(line, error) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield numbered lines without their ends."""
        return ((number, line.rstrip("\r\n")) for number, line in self.pieces())

    def blocks(self) -> Iterator[str]:
        """Yield the text in pieces of a modest size, however long or short its lines are."""
        decoder, line = codecs.getincrementaldecoder(self._encoding)(), 1
        try:
            while data := self.binary.read(_HEAD_BYTES):
                if block := decoder.decode(data):
                    yield block
                    line += block.count("\n")
            if block := decoder.decode(b"", final=True):
                yield block
        except UnicodeError as error:
            raise self._undecodable_after(line, error) from None

    def text(self) -> str:
        """All of the text, with its line ends as they are."""
        blocks, size, limit = [], 0, self.options.longest_text
        for block in self.blocks():
            blocks.append(block)
            size += len(block)
            if size > limit:
                raise self.too_long(None, "text", limit)
        return "".join(blocks)

    def too_long(self, line: int | None, what: str, limit: int = MAX_RECORD) -> FileError:
        cause = f"this {what} is over the limit of {limit:,} characters"
        return self.error(line, cause, "Split it into shorter documents")

    def _undecodable_after(self, line: int, error: UnicodeError) -> FileError:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        return self.undecodable(line)

    def undecodable(self, line: int | None) -> FileError:
        return self.error(
            line,
            f"this is not {self.options.encoding} text",
            "Give the file's encoding with --encoding, such as cp1252 or utf-16",
        )


@contextmanager
def open_source(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Reading]:
    with (
        source.path.open("rb") if source.path else nullcontext(sys.stdin.buffer) as file,
        open_stream(source, file, options, notes) as reading,
    ):
        yield reading


@contextmanager
def open_stream(source: Source, file: Any, options: ReadOptions, notes: Notes) -> Iterator[Reading]:
    try:
        stored = _Rejoined(file)
        head, stream = stored.head, io.BufferedReader(stored, _HEAD_BYTES)
        if head.startswith(_GZIP_MAGIC):
            with gzip.GzipFile(fileobj=stream) as unpacked:
                yield Reading(source, unpacked, options, notes, stored)
        elif source.relative.suffix.lower() in (".gz", ".tgz") and _GZIP_MAGIC.startswith(head):
            raise EOFError
        else:
            yield Reading(source, stream, options, notes, stored)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        cause = "the compressed data is cut short or damaged"
        raise FileError(str(source), None, cause, "Download or copy it again") from None


class _Rejoined(io.RawIOBase):
    """A stream that still starts with its `head`: a pipe cannot be rewound."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self.head = stream.read(_HEAD_BYTES)
        self.count = 0  # of the bytes given
        self._head = io.BytesIO(self.head)
        # A terminal would wait for a second Ctrl-D if it were read again.
        self._rest = stream if len(self.head) == _HEAD_BYTES else self._head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._head.readinto(buffer) or self._rest.readinto1(buffer)
        self.count += size
        return size
