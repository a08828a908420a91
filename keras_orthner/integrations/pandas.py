"""Mentions as a pandas DataFrame: from a column of texts, or from documents."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from keras_orthner.batches import ErrorHandler
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.building import join_passages
from keras_orthner.formats.mention_table import Extras, mention_cells
from keras_orthner.tagger import Tagger

if TYPE_CHECKING:
    from keras_orthner.linking.linker import Linker

__all__ = ["tag_frame", "to_frame"]

_NUMBERS = {"start": "int64", "end": "int64", "score": "float64", "sentence_number": "int64"}


def tag_frame(
    data: Any,
    text: Hashable | list[Hashable] = "text",
    *,
    tagger: Tagger | None = None,
    linker: Linker | None = None,
    min_score: float = 0.0,
    labels: Collection[str] | None = None,
    sentence: bool = False,
    section: bool = False,
    meta: Sequence[str] = (),
    on_error: ErrorHandler | None = None,
) -> Any:
    """A row for each mention in a Series, or in a DataFrame's column `text`, under its index.

    A missing value gives no rows. Columns in a list are joined by a space, and each is a section.
    `meta` names other columns to carry along. `tagger` is by default the pretrained one.
    """
    pandas = _import_pandas()
    if isinstance(data, pandas.Series):
        text = text if data.name is None else data.name
        data = data.to_frame(text)
    if not isinstance(data, pandas.DataFrame):
        raise TypeError(f"Give a pandas Series or DataFrame, not a {type(data).__name__}.")
    texts = [_column(data, name) for name in (text if isinstance(text, list) else [text])]
    if tagger is None:
        tagger = Tagger.load()
    concepts = bool(linker or (tagger._terms and tagger._terms.has_ids))
    extras = Extras(concepts, sentence, section, meta)
    carried = [_column(data, name) for name in extras.meta]

    documents = _documents(data.index, texts, on_error)
    tagged = tagger.stream(documents, min_score=min_score, labels=labels, on_error=on_error)
    positions, rows = [], []
    for document, cells in mention_cells(linker.stream(tagged) if linker else tagged, extras):
        positions += [document.meta["position"]] * len(cells)
        rows += cells
    frame = _frame(rows, extras, [column.array.take(positions) for column in carried])
    return frame.set_axis(data.index.take(positions))


def to_frame(
    documents: Iterable[Document],
    *,
    concept_columns: bool = False,
    sentence: bool = False,
    section: bool = False,
    meta: Sequence[str] = (),
) -> Any:
    """A row for each mention that the documents have, with the columns of `write_documents`."""
    pandas, extras = _import_pandas(), Extras(concept_columns, sentence, section, meta)
    ids, rows = [], []
    carried: dict[str, list[Any]] = {key: [] for key in extras.meta}
    for document, cells in mention_cells(documents, extras):
        ids += [document.id] * len(cells)
        rows += cells
        for key, values in carried.items():
            values += [document.meta.get(key)] * len(cells)
    # Years stay whole numbers where some are missing.
    columns = [pandas.Series(values, dtype=object).convert_dtypes() for values in carried.values()]
    frame = _frame(rows, extras, columns)
    frame.insert(0, "id", pandas.Series(ids, dtype=str))
    return frame


def _column(frame: Any, name: Hashable) -> Any:
    if list(frame.columns).count(name) != 1:
        raise OrthnerError(
            f"The table has no single column named {name!r}. Choose from {list(frame.columns)}."
        )
    return frame[name]


def _documents(index: Any, texts: list[Any], on_error: ErrorHandler | None) -> Iterator[Document]:
    names = [str(column.name) for column in texts]
    columns = [column.astype(object).where(column.notna(), "") for column in texts]
    for position, (key, *cells) in enumerate(zip(index, *columns, strict=True)):
        place = {"position": position}
        if not (others := [cell for cell in cells if not isinstance(cell, str)]):
            yield join_passages(str(key), zip(names, cells, strict=True), place)
            continue
        error = OrthnerError(
            f"Row {key} holds a value of type {type(others[0]).__name__}. Give a column of texts, "
            'or convert it with .astype("string").'
        )
        if on_error is None:
            raise error
        on_error(Document(str(key), "", meta=place), error)


def _frame(rows: list[Any], extras: Extras, carried: list[Any]) -> Any:
    """Its numbers have the same types with no rows as with some."""
    header = extras.header()[1:]
    own = header[: len(header) - len(carried)]
    frame = _import_pandas().DataFrame(rows, columns=own)
    frame = frame.astype({name: kind for name, kind in _NUMBERS.items() if name in own})
    for name, values in zip(header[len(own) :], carried, strict=True):
        frame[name] = values
    return frame


def _import_pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise OrthnerError(
            f"This needs pandas ({error}). In a clone, run: pip install '.[pandas]'"
        ) from None
    return pandas
