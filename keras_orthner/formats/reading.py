"""Documents from files in any format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from os import PathLike

from keras_orthner.documents import Document
from keras_orthner.formats import archives
from keras_orthner.formats.discovery import find_sources
from keras_orthner.formats.registry import READABLE, Format, input_format, suffixes_to_read
from keras_orthner.formats.source import Notes, Reading, ReadOptions, Source, open_source

_IDS_REMEMBERED = 100_000  # so that memory has a bound


def read_documents(
    paths: Iterable[str | PathLike[str]],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_columns: Sequence[str] = (),
    id_column: str | None = None,
    annotated: bool = False,
    skip_bad_mentions: bool = False,
    tag_names: Sequence[str] = (),
    notes: Notes | None = None,
) -> Iterator[Document]:
    """Stream the documents of files, folders, archives and "-", which is standard input.

    The paths are checked at once, and the files are read as the result is consumed.
    With `annotated`, a file that cannot hold mentions, such as plain text, raises OrthnerError.
    With `skip_bad_mentions`, a mention that does not fit its text is left out instead of raising.
    `tag_names` names the tags of Hugging Face's records that number them, from 0.
    What was repaired or left out is counted in `notes`, a `collections.Counter`.
    """
    options = ReadOptions(
        format,
        encoding,
        tuple(text_columns),
        id_column,
        annotated,
        skip_bad_mentions=skip_bad_mentions,
        tag_names=tuple(tag_names),
    )
    notes = Notes() if notes is None else notes
    return read_sources(find_sources(paths, options, notes), options, notes)


def read_sources(
    sources: Iterable[Source], options: ReadOptions, notes: Notes, seen: set[int] | None = None
) -> Iterator[Document]:
    """Calls that share `seen` note each other's ids as repeated."""
    seen = set() if seen is None else seen
    for source in sources:
        with open_source(source, options, notes) as reading:
            if archives.is_archive(reading):
                read = partial(_read, seen=seen)
                yield from archives.documents(reading, suffixes_to_read(options), read)
            else:
                yield from _read(reading, seen)


def _read(reading: Reading, seen: set[int]) -> Iterator[Document]:
    format = _checked_format(reading)
    assert format.read
    for document in format.read(reading):
        # In JSON Lines, the sentences of one text often share its id.
        if format.name != "jsonl":
            if hash(document.id) in seen:
                reading.notes["documents with the id of an earlier one"] += 1
            elif len(seen) < _IDS_REMEMBERED:
                seen.add(hash(document.id))
        yield document


def _checked_format(reading: Reading) -> Format:
    format = input_format(reading)
    if reading.options.annotated and not format.annotated:
        names = ", ".join(name for name, other in READABLE.items() if other.annotated)
        raise reading.error(
            None,
            f"this reads as {format.name}, which holds no annotations",
            f"Give annotated files, or their format with --from: {names}",
        )
    return format
