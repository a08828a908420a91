"""Every format, and how to tell which one a file has. A new format is a module and a row here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import conll, conll_writer, jsonl, pubtator, text
from keras_orthner.formats.source import Notes, Reading, suffix_of


@dataclass(frozen=True, slots=True)
class Format:
    """A file format.

    `suffixes` are the extensions that imply it, the usual one first. `recognise` judges a
    file's first text. `annotated` says that reading can give mentions. A format is written
    either as a stream of text, by `render`, or to a path, whole or not at all, by `save`.
    """

    name: str
    suffixes: tuple[str, ...] = ()
    read: Callable[[Reading], Iterator[Document]] | None = None
    recognise: Callable[[str], bool] | None = None
    annotated: bool = False
    render: Callable[[Iterable[Document], Notes], Iterator[str]] | None = None
    save: Callable[[Iterable[Document], Path, Notes], None] | None = None


# In the order in which they are recognised: the most particular first.
_FORMATS = (
    Format("jsonl", (".jsonl", ".ndjson"), jsonl.read, jsonl.recognise, True, jsonl.render),
    Format("pubtator", (".pubtator",), pubtator.read, pubtator.recognise, True, pubtator.render),
    Format(
        "conll", (".conll", ".iob", ".bio"), conll.read, conll.recognise, True, conll_writer.render
    ),
    Format("text", (".txt", ".text"), text.read_whole),
    Format("lines", (), text.read_lines),
)
READABLE = {format.name: format for format in _FORMATS if format.read}
WRITABLE = {format.name: format for format in _FORMATS if format.render or format.save}


def named(name: str, formats: dict[str, Format]) -> Format:
    if name not in formats:
        raise OrthnerError(f"{name!r} is not a format here. Choose from {', '.join(formats)}.")
    return formats[name]


def input_format(reading: Reading) -> Format:
    """The format that the options name; else that of the content; else that of the extension."""
    if reading.options.format:
        return named(reading.options.format, READABLE)
    for format in READABLE.values():
        if format.recognise and format.recognise(reading.head):
            return format
    return _by_suffix(reading.source.relative, READABLE) or READABLE["text"]


def output_format(name: str | None, path: Path | None) -> Format:
    """The format named; else that of the path's extension; else JSON Lines."""
    if name:
        return named(name, WRITABLE)
    return (path and _by_suffix(path, WRITABLE)) or WRITABLE["jsonl"]


def _by_suffix(path: Path, formats: dict[str, Format]) -> Format | None:
    suffix = suffix_of(path)
    return next((format for format in formats.values() if suffix in format.suffixes), None)
