"""Files that are plainly not prose, in formats that we do not read: they are named and refused."""

from __future__ import annotations

import codecs
import re

from keras_orthner.formats import markup
from keras_orthner.formats.source import Reading, suffix_of

_LINES_JUDGED = 200
_AS_TEXT = "name the file with --from text to read it as it is"
_AS_RIS = "Export the references as RIS"
_UNPACK = "Unpack it first"
_SAVE = "Save its text as plain text or CSV"

_BETWEEN_CELLS = re.compile(r"\w\t")  # not after a list's bullet or a form's colon

_BINARY = (
    (rb"%PDF", "a PDF", _SAVE),
    (rb"\{\\rtf", "an RTF document", _SAVE),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*", "a picture", _SAVE),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "compressed with bzip2, xz or zstd", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", _UNPACK),
    (rb"\x1f\x8b", "gzipped twice", _UNPACK),
    (rb"SQLite format 3\0", "an SQLite database", _SAVE),
    (rb"ARROW1\0|\xff\xff\xff\xff", "an Arrow file", "Save it as Parquet or JSON Lines"),
)
# Each is searched for in the first lines, with ^ at the start of any line.
_TEXT = (
    (r"\A(?:.*\n){0,12}[ \t]*@[A-Za-z]+ ?\{[^\s,]*,\s*[\w-]+\s*=", "BibTeX", _AS_RIS),
    (
        r"^<\d+>.*\n(?:.*\n)?(?:[A-Z]{2} +- |Accession Number|Unique Id)",
        "Ovid's text export",
        _AS_RIS,
    ),
    (r"^Record #\d+ of \d+\n", "the Cochrane Library's text export", _AS_RIS),
    (r"\AScopus\nEXPORT DATE", "Scopus's text export", _AS_RIS),
    (r"\ARECORD 1\n+TITLE", "Embase's text export", _AS_RIS),
    (r"\AReference Type: .*\nRecord Number: ", "EndNote's list of all fields", _AS_RIS),
    (r"\A1[.:] (?s:.*)^PMID: \d+", "PubMed's abstract text", "Save the search in PubMed format"),
    (r"^(?:TI|T1)  - .*\n(?:.*\n){0,30}(?:AB|AU|N2)  - ", "a tagged list of references", _AS_RIS),
    (r"\A(?:%[A-Z] .*\n){3}", "a refer bibliography", _AS_RIS),
    (
        r"\A#FORMAT=WebAnno|\A *# (?:de\.tudarmstadt|webanno\.custom)\.",
        "an old WebAnno TSV",
        "Export it as WebAnno TSV 3",
    ),
    (
        r"^1(?:\t[^\t\n]+){9}\n2(?:-\d+)?\t.*\t_",
        "CoNLL-U",
        "Give CoNLL with the tag in the last column",
    ),
    (r"\AT\d+\t\S+ \d+ \d+", "a brat annotation file", "Name it NAME.ann, beside NAME.txt"),
    (r"^\\documentclass\b", "LaTeX", _SAVE),
    (r"\A>\S.*\n[A-Z*-]{30,}$", "FASTA", _SAVE),
    (r"\ALOCUS {2,}\S+ +\d+ (?:bp|aa)", "a GenBank record", _SAVE),
    (r"\A##fileformat=VCF", "VCF", _SAVE),
    (r"\Aformat-version: \d", "an OBO ontology", _SAVE),
    (r"\A@prefix \S*: <", "RDF Turtle", _SAVE),
)


def refuse_binary(reading: Reading) -> None:
    for pattern, name, remedy in _BINARY:
        if re.match(pattern, reading.magic):
            raise reading.error(None, f"this is {name}, which is not read", remedy)
    if "\0" not in reading.head:
        return
    if encoding := _wide_encoding(reading.magic):
        raise reading.error(None, f"this looks like {encoding}", f"Give --encoding {encoding}")
    raise reading.error(None, "this holds NUL characters, as binary files do", _SAVE)


def _wide_encoding(magic: bytes) -> str | None:
    """Only for the advice: the file is never read by a guess."""
    if magic.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if magic.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for name, low, high in (("le", magic[::2], magic[1::2]), ("be", magic[1::2], magic[::2])):
        if 0 not in low and 2 * high.count(0) > len(high):
            return f"utf-16-{name}"
    return None


def refuse_markup(reading: Reading) -> None:
    head = reading.head.lstrip()
    declared = head.lower().startswith(("<?xml", "<!doctype", "<html"))
    nested = re.match(r"<[A-Za-z][^<>]*>\s*<[A-Za-z]", head) and "</" in head
    root = markup.root_name(head)
    if root and (declared or nested or suffix_of(reading.source.relative) == ".xml"):
        cause = f"<{root}> is not the root of BioC, PubMed or JATS XML"
        raise reading.error(None, cause, f"Give one of those, or {_AS_TEXT}")


def refuse_structured(reading: Reading) -> None:
    """Refuse what would otherwise be tagged as one plain text."""
    lines = reading.head.strip().splitlines()
    head = "\n".join(lines[:_LINES_JUDGED]) + "\n"
    for pattern, name, remedy in _TEXT:
        if re.search(pattern, head, re.MULTILINE):
            cause = f"this is {name}, which is not read"
            raise reading.error(None, cause, f"{remedy}, or {_AS_TEXT}")
    tabs = {line.count("\t") if _BETWEEN_CELLS.search(line) else 0 for line in lines[:20]}
    if len(lines) > 2 and len(tabs) == 1 and any(tabs):
        cause = "this is a table, and no header names 'text', 'title' or 'abstract'"
        remedy = f"Give it a header and name the text's column with --text-column, or {_AS_TEXT}"
        raise reading.error(None, cause, remedy)
