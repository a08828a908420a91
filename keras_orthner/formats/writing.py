"""Documents to a file in any format."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from keras_orthner.documents import Document
from keras_orthner.formats.files import write_text
from keras_orthner.formats.mention_table import Extras
from keras_orthner.formats.registry import Format, output_format
from keras_orthner.formats.source import Notes


def write_documents(
    documents: Iterable[Document],
    path: str | PathLike[str],
    *,
    format: str | Format | None = None,
    concept_columns: bool = False,
    sentence: bool = False,
    section: bool = False,
    meta: Sequence[str] = (),
    notes: Notes | None = None,
) -> None:
    """Write whole or not at all; by default in the extension's format, or else JSON Lines.

    With `concept_columns`, CSV, TSV and Parquet gain `concept_id` and `concept_name`. They also
    gain each mention's `sentence` and `section`, and the keys of `meta`, if those are asked for.
    What the format cannot hold is counted in `notes`, a `collections.Counter`.
    """
    path = Path(path)
    notes = Notes() if notes is None else notes
    extras = Extras(concept_columns, sentence, section, meta)
    format = output_format(format, path, extras=extras)
    if format.save:
        format.save(documents, path, notes)
    else:
        assert format.render
        write_text(path, format.render(documents, notes))
