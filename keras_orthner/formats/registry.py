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
    jats,
    jsonl,
    markup,
    medline,
    mention_table,
    page,
    parquet,
    pubmed,
    pubtator,
    table,
    text,
)
from keras_orthner.formats.source import Notes, Reading, suffix_of


@dataclass(frozen=True, slots=True)
class Format:
    """A file format.

    `suffixes` are its extensions, the usual one first; a shared one implies the earlier format.
    `recognise` judges a file's first text. `annotated` says that reading can give mentions.
    It is written as a stream of text by `render`, or to a path, whole or not at all, by `save`.
    With `mention_rows`, that is a table of mentions, and the writer takes `concept_columns`.
    """

    name: str
    suffixes: tuple[str, ...] = ()
    read: Callable[[Reading], Iterator[Document]] | None = None
    recognise: Callable[[str], bool] | None = None
    annotated: bool = False
    render: Callable[[Iterable[Document], Notes], Iterator[str]] | None = None
    save: Callable[[Iterable[Document], Path, Notes], None] | None = None
    mention_rows: bool = False


# In the order in which they are recognised: the most particular first.
_FORMATS = (
    Format(
        "parquet",
        (".parquet",),
        parquet.read,
        parquet.recognise,
        save=parquet.save,
        mention_rows=True,
    ),
    Format("bioc-xml", (".xml", ".bioc"), bioc_xml.read, bioc_xml.recognise, True, bioc_xml.render),
    Format("pubmed-xml", (".xml",), pubmed.read, pubmed.recognise),
    Format("jats", (".nxml", ".xml"), jats.read, jats.recognise),
    Format("bioc-json", (".json",), bioc_json.read, bioc_json.recognise, True, bioc_json.render),
    Format(
        "jsonl", (".jsonl", ".ndjson", ".json"), jsonl.read, jsonl.recognise, True, jsonl.render
    ),
    Format("medline", (".nbib", ".medline"), medline.read, medline.recognise),
    Format("pubtator", (".pubtator",), pubtator.read, pubtator.recognise, True, pubtator.render),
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


def named(name: str, formats: dict[str, Format]) -> Format:
    if name not in formats:
        raise OrthnerError(f"{name!r} is not a format here. Choose from {', '.join(formats)}.")
    return formats[name]


def input_format(reading: Reading) -> Format:
    """The format that the options name; else that of the content; else that of the extension."""
    if reading.options.format:
        return named(reading.options.format, READABLE)
    if brat.annotation_files(reading.source.path):
        return READABLE["brat"]
    implied = _by_suffix(reading.source.relative, READABLE)
    if implied is READABLE["text"]:  # any format may be saved as .txt
        implied = None
    for format in READABLE.values():
        if format.recognise and format.recognise(reading.head):
            return format
    _refuse_unknown(reading)
    if reading.options.text_columns and not implied:
        return READABLE["csv"]
    return implied or READABLE["text"]


def _refuse_unknown(reading: Reading) -> None:
    """Refuse what would otherwise be misread as plain text."""
    head = reading.head
    if head.startswith(("%PDF", "PK\x03\x04", "{\\rtf")):
        remedy = "Unpack it, or save it as plain text or CSV"
        raise reading.error(None, "this is an archive, a PDF or an office file", remedy)
    if "\0" in head:
        cause = "this holds NUL characters, as binary files and UTF-16 do"
        raise reading.error(None, cause, "Give --encoding utf-16-le, or the format with --from")
    root = markup.root_name(head)
    declared = head.lstrip().lower().startswith(("<?xml", "<!doctype", "<html"))
    if root and (declared or suffix_of(reading.source.relative) == ".xml"):
        cause = f"<{root}> is not the root of BioC, PubMed or JATS XML"
        raise reading.error(None, cause, "Give one of those, or --from text to read it as it is")


def output_format(
    name: str | Format | None, path: Path | None, *, concept_columns: bool = False
) -> Format:
    """The format given or named; else that of the path's extension; else JSON Lines.

    With `concept_columns`, a table of mentions also has their concepts' ids and names.
    """
    if isinstance(name, Format):
        format = name
    elif name:
        format = named(name, WRITABLE)
    else:
        format = (path and _by_suffix(path, WRITABLE)) or WRITABLE["jsonl"]
    if not (concept_columns and format.mention_rows):
        return format
    return replace(format, render=_with_concepts(format.render), save=_with_concepts(format.save))


def _with_concepts(write: Callable[..., Any] | None) -> Callable[..., Any] | None:
    return partial(write, concept_columns=True) if write else None


def _by_suffix(path: Path, formats: dict[str, Format]) -> Format | None:
    suffix = suffix_of(path)
    return next((format for format in formats.values() if suffix in format.suffixes), None)
