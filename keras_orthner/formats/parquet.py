"""Parquet: read with a document in each row, and written with a mention in each row."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.formats import columns, hugging_face, jsonl, mention_table
from keras_orthner.formats.building import brief, one_line
from keras_orthner.formats.files import whole_file
from keras_orthner.formats.json_values import Value
from keras_orthner.formats.mention_table import NO_EXTRAS, Extras
from keras_orthner.formats.source import Notes, Reading

_ROWS_READ = 256
_ROWS_IN_GROUP = 65_536
_BUFFER_BYTES = 1 << 20


def recognise(head: str) -> bool:
    """PAR1 alone is also a receptor. The next byte opens a page's header or the footer."""
    return head.startswith("PAR1\x15")


def read(reading: Reading) -> Iterator[Document]:
    arrow = _import_pyarrow()
    try:
        with reading.seekable() as file:
            table = arrow.parquet.ParquetFile(
                file, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
            )
            yield from _documents(reading, table)
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        cause = f"this cannot be read as Parquet ({one_line(error)})"
        raise reading.error(None, cause, "Copy or save it again") from None


def _documents(reading: Reading, table: Any) -> Iterator[Document]:
    names, wanted = table.schema_arrow.names, reading.options.text_columns
    texts = columns.text_columns(names, wanted)
    tokenised = not wanted and any(name in hugging_face.TOKENS for name in names)
    tagged = any(name in hugging_face.TAGS for name in names)
    if tokenised and tagged and (reading.options.annotated or not texts):
        yield from jsonl.read_values(reading, _sentences(reading, table))
        return
    if reading.options.annotated:
        raise reading.error(None, "this table holds no annotations", "Give annotated files")
    if not texts:
        cause = f"there is no column {columns.needed(wanted)} among {brief(names)}"
        raise reading.error(None, cause, "Name the text's column with --text-column")
    layout = columns.Layout(reading, None, names, texts)
    types = [_json_type(field.type) for field in table.schema_arrow]
    arrow = _import_pyarrow()
    for index in texts:
        if types[index] not in (arrow.large_string(), arrow.null()):
            cause = f"the column {names[index]!r} holds {table.schema_arrow.types[index]}"
            raise reading.error(None, cause, "Name a column of strings with --text-column")
    for number, row in enumerate(_rows(reading, table), start=1):
        if document := layout.document(number, row):
            yield document


def _sentences(reading: Reading, table: Any) -> Iterator[Value]:
    """Hugging Face's tokens and tags. It stores the names of numbered tags with the schema."""
    schema = table.schema_arrow
    key = next(name for name in hugging_face.TAGS if name in schema.names)
    names: dict[int, Any] = {}
    with suppress(LookupError, TypeError, ValueError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"][key]
        label = features[0] if isinstance(features, list) else features["feature"]
        names = {} if reading.options.tag_names else dict(enumerate(label["names"]))
    for number, row in enumerate(_rows(reading, table), start=1):
        record = dict(zip(schema.names, row, strict=True))
        if isinstance(tags := record[key], list):
            record[key] = [names.get(tag, tag) if type(tag) is int else tag for tag in tags]
        yield Value(number, number, record)


def _rows(reading: Reading, table: Any) -> Iterator[list[Any]]:
    types = [_json_type(field.type) for field in table.schema_arrow]
    for batch in table.iter_batches(_ROWS_READ, use_threads=False):
        values = [
            [None] * len(batch) if kind is None else column.cast(kind).to_pylist()
            for column, kind in zip(batch.columns, types, strict=True)
        ]
        for row in zip(*values, strict=True):
            yield [_without_nan(cell) for cell in row]
    reading.notes["Parquet columns that JSON cannot hold, read as null"] += types.count(None)


def _json_type(kind: Any) -> Any:
    """The type to cast to, so that the values are JSON's; None if there is no such type."""
    arrow = _import_pyarrow()
    name = str(kind)
    if arrow.types.is_dictionary(kind):
        return _json_type(kind.value_type)
    if name.startswith(("string", "large_string", "date", "time", "decimal")):
        return arrow.large_string()
    if name.startswith(("null", "bool", "int", "uint", "float", "double")):
        return kind
    if name.startswith(("list", "large_list", "fixed_size_list")):
        item = _json_type(kind.value_type)
        return None if item is None else arrow.large_list(item)
    if arrow.types.is_struct(kind):
        fields = [(field.name, _json_type(field.type)) for field in kind]
        return None if any(inner is None for _, inner in fields) else arrow.struct(fields)
    return None


def _without_nan(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def save(
    documents: Iterable[Document], path: Path, notes: Notes, extras: Extras = NO_EXTRAS
) -> None:
    if path.suffix.lower() == ".gz":
        raise FileError(path, None, "Parquet is compressed already", "Leave out .gz")
    arrow = _import_pyarrow()
    header = extras.header()
    own = len(header) - len(extras.meta)
    numbers = dict.fromkeys(("start", "end", "sentence_number"), arrow.int32())
    numbers["score"] = arrow.float64()
    types = [numbers.get(name, arrow.string()) for name in header[:own]]
    # Strings, whatever this file's values are, so that all files of a folder have one schema.
    schema = arrow.schema(zip(header, types + [arrow.string()] * len(extras.meta), strict=True))
    rows = chain.from_iterable(mention_table.rows(documents, notes, extras))
    with (
        whole_file(path) as file,
        arrow.parquet.ParquetWriter(
            file, schema, compression="zstd", write_page_checksum=True
        ) as writer,
    ):
        while group := list(islice(rows, _ROWS_IN_GROUP)):
            cells = list(zip(*group, strict=True))
            meta = [[cell if cell is None else str(cell) for cell in each] for each in cells[own:]]
            writer.write_table(arrow.table([*cells[:own], *meta], schema=schema))


def _import_pyarrow() -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise OrthnerError(
            f"Parquet needs pyarrow ({error}). In a clone, run: pip install '.[parquet]'"
        ) from None
    return pyarrow
