"""Documents from files in any format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike

from keras_orthner.documents import Document
from keras_orthner.formats.discovery import find_sources
from keras_orthner.formats.registry import READABLE, input_format
from keras_orthner.formats.source import Notes, ReadOptions, Source, open_source


def read_documents(
    paths: Iterable[str | PathLike[str]],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_columns: Sequence[str] = (),
    id_column: str | None = None,
    annotated: bool = False,
    skip_bad_mentions: bool = False,
    notes: Notes | None = None,
) -> Iterator[Document]:
    """Stream the documents of files, folders, `.gz` files and "-", which is standard input.

    The paths are checked at once, and the files are read as the result is consumed.
    With `annotated`, a file that cannot hold mentions, such as plain text, raises OrthnerError.
    With `skip_bad_mentions`, a mention that does not fit its text is left out instead of raising.
    What was repaired or left out is counted in `notes`, a `collections.Counter`.
    """
    options = ReadOptions(
        format,
        encoding,
        tuple(text_columns),
        id_column,
        annotated,
        skip_bad_mentions=skip_bad_mentions,
    )
    notes = Notes() if notes is None else notes
    return read_sources(find_sources(paths, options, notes), options, notes)


def read_sources(
    sources: Iterable[Source], options: ReadOptions, notes: Notes
) -> Iterator[Document]:
    for source in sources:
        with open_source(source, options, notes) as reading:
            format = input_format(reading)
            if options.annotated and not format.annotated:
                names = ", ".join(name for name, other in READABLE.items() if other.annotated)
                raise reading.error(
                    None,
                    f"this reads as {format.name}, which holds no annotations",
                    f"Give annotated files, or their format with --from: {names}",
                )
            assert format.read
            yield from format.read(reading)
