"""Every format, and how to tell which one a file has. A new format is a module and a row here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import (
    bioc_json,
    bioc_xml,
    brat,
    conll,
    conll_writer,
    foreign,
    hugging_face,
    jats,
    json_values,
    jsonl,
    label_studio,
    medline,
    mention_table,
    page,
    parquet,
    prodigy,
    pubmed,
    pubtator,
    references,
    table,
    text,
    webanno,
    workbook,
)
from keras_orthner.formats.mention_table import NO_EXTRAS, Extras
from keras_orthner.formats.source import Notes, Reading, ReadOptions, suffix_of


@dataclass(frozen=True, slots=True)
class Format:
    """A file format.

    `suffixes` are its extensions, the usual one first; a shared one implies the earlier format.
    `recognise` judges a file's first text. `annotated` says that reading can give mentions.
    It is written as a stream of text by `render`, or to a path, whole or not at all, by `save`.
    With `mention_rows`, that is a table of mentions, and the writer takes `extras`.
    """

    name: str
    suffixes: tuple[str, ...] = ()
    read: Callable[[Reading], Iterator[Document]] | None = None
    recognise: Callable[[str], bool] | None = None
    annotated: bool = False
    render: Callable[[Iterable[Document], Notes], Iterator[str]] | None = None
    save: Callable[[Iterable[Document], Path, Notes], None] | None = None
    mention_rows: bool = False


def _export(name: str, suffixes: tuple[str, ...], export: references.Export) -> Format:
    return Format(name, suffixes, export.read, export.recognise)


# In the order in which they are recognised: the most particular first.
_FORMATS = (
    Format(
        "parquet",
        (".parquet",),
        parquet.read,
        parquet.recognise,
        annotated=True,
        save=parquet.save,
        mention_rows=True,
    ),
    Format("excel", workbook.SUFFIXES, workbook.read),
    Format("bioc-xml", (".xml", ".bioc"), bioc_xml.read, bioc_xml.recognise, True, bioc_xml.render),
    Format("pubmed-xml", (".xml",), pubmed.read, pubmed.recognise),
    Format("jats", (".nxml", ".xml"), jats.read, jats.recognise),
    Format("bioc-json", (".json",), bioc_json.read, bioc_json.recognise, True, bioc_json.render),
    Format(
        "jsonl", (".jsonl", ".ndjson", ".json"), jsonl.read, jsonl.recognise, True, jsonl.render
    ),
    Format("json", (".json",), jsonl.read, json_values.recognise, True, jsonl.render_array),
    # These are told apart record by record, so they have one reader.
    Format("label-studio", (".json",), jsonl.read, None, True, label_studio.render),
    Format("prodigy", (".jsonl",), jsonl.read, None, True, prodigy.render),
    Format("hugging-face", (".jsonl", ".json"), jsonl.read, None, True, hugging_face.render),
    Format("webanno", (".tsv",), webanno.read, webanno.recognise, True),
    Format("medline", (".nbib", ".medline"), medline.read, medline.recognise),
    Format("pubtator", (".pubtator",), pubtator.read, pubtator.recognise, True, pubtator.render),
    _export("ris", (".ris",), references.RIS),
    _export("endnote", (".enw",), references.ENDNOTE),
    _export("web-of-science", (".ciw",), references.WEB_OF_SCIENCE),
    _export("refworks", (), references.REFWORKS),
    Format(
        "csv",
        (".csv",),
        table.read,
        table.recognise,
        render=mention_table.render,
        mention_rows=True,
    ),
    Format(
        "tsv",
        (".tsv",),
        table.read,
        render=partial(mention_table.render, delimiter="\t"),
        mention_rows=True,
    ),
    Format(
        "conll",
        (".conll", ".iob", ".iob2", ".bio", ".tsv"),
        conll.read,
        conll.recognise,
        True,
        conll_writer.render,
    ),
    Format("brat", brat.SUFFIXES, brat.read, annotated=True, save=brat.save),
    Format("html", (".html", ".htm"), render=page.render),
    Format("text", (".txt", ".text"), text.read_whole),
    Format("lines", (), text.read_lines),
)
READABLE = {format.name: format for format in _FORMATS if format.read}
WRITABLE = {format.name: format for format in _FORMATS if format.render or format.save}
# What these extensions imply once the content has proved not to be their first format's.
_UNRECOGNISED = {".json": "json", ".tsv": "tsv", ".xls": "tsv"}


def named(name: str, formats: dict[str, Format]) -> Format:
    if name not in formats:
        raise OrthnerError(f"{name!r} is not a format here. Choose from {', '.join(formats)}.")
    return formats[name]


def suffixes_to_read(options: ReadOptions) -> set[str]:
    """The extensions of the files that a folder or an archive gives."""
    if options.format:  # any format may be saved as .txt, or with no extension
        return {"", ".txt", *named(options.format, READABLE).suffixes}
    formats = [format for format in READABLE.values() if format.annotated or not options.annotated]
    return {".txt", *(suffix for format in formats for suffix in format.suffixes)}


def input_format(reading: Reading) -> Format:
    """The format that the options name; else that of the content; else that of the extension."""
    if reading.options.format:
        return named(reading.options.format, READABLE)
    if brat.annotation_files(reading.source.path):
        return READABLE["brat"]
    if workbook.is_office(reading):
        return READABLE["excel"]
    for format in READABLE.values():
        if format.recognise and format.recognise(reading.head):
            return format
    foreign.refuse_binary(reading)
    foreign.refuse_markup(reading)
    suffix = suffix_of(reading.source.relative)
    implied = READABLE.get(_UNRECOGNISED.get(suffix, "")) or _by_suffix(
        reading.source.relative, READABLE
    )
    if implied and implied is not READABLE["text"]:
        return implied
    if reading.options.text_columns:
        return READABLE["csv"]
    foreign.refuse_structured(reading)
    return READABLE["text"]


def output_format(
    name: str | Format | None, path: Path | None, *, extras: Extras = NO_EXTRAS
) -> Format:
    """The format given or named; else that of the path's extension; else JSON Lines.

    A table of mentions also has the `extras`.
    """
    if isinstance(name, Format):
        format = name
    elif name:
        format = named(name, WRITABLE)
    else:
        format = (path and _by_suffix(path, WRITABLE)) or WRITABLE["jsonl"]
    if format.mention_rows and extras != NO_EXTRAS:
        return replace(format, render=_with(extras, format.render), save=_with(extras, format.save))
    if flag := extras.context_flag:
        raise OrthnerError(
            f"{flag} adds to a table of mentions, and the output is {format.name}. "
            "Write csv, tsv or parquet, or leave it out."
        )
    return format


def _with(extras: Extras, write: Callable[..., Any] | None) -> Callable[..., Any] | None:
    return partial(write, extras=extras) if write else None


def _by_suffix(path: Path, formats: dict[str, Format]) -> Format | None:
    suffix = suffix_of(path)
    return next((format for format in formats.values() if suffix in format.suffixes), None)
