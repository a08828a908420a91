"""Made-up abstracts in every readable format, for `benchmarks.convert`."""

from __future__ import annotations

import io
import random
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_orthner import Document, Entity, Passage
from keras_orthner.formats import write_documents
from keras_orthner.formats.files import write_text

ARCHIVES = ("tar", "zip")
WORDS = ("patients", "with", "gout", "had", "raised", "levels", "of", "IL-6", "and", "p53", "in")
_JATS = (
    '<article><front><article-meta><article-id pub-id-type="pmid">{0}</article-id><title-group>'
    "<article-title>{1}</article-title></title-group><abstract><p>{2}</p></abstract>"
    "</article-meta></front></article>\n"
)
_PUBMED = (
    "<PubmedArticle><MedlineCitation><PMID>{0}</PMID><Article>"
    "<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>"
    "<ArticleTitle>{1}</ArticleTitle><Abstract><AbstractText>{2}</AbstractText></Abstract>"
    "</Article></MedlineCitation></PubmedArticle>\n"
)
# What opens the file, a record of id, title and abstract, and what closes the file.
_TEMPLATES = {
    "pubmed-xml": ("<PubmedArticleSet>\n", _PUBMED, "</PubmedArticleSet>\n"),
    "jats": ("<pmc-articleset>\n", _JATS, "</pmc-articleset>\n"),
    "medline": ("", "PMID- {0}\nTI  - {1}\nAB  - {2}\n\n", ""),
    "ris": ("", "TY  - JOUR\nAN  - {0}\nTI  - {1}\nAB  - {2}\nER  - \n\n", ""),
    "endnote": ("", "%0 Journal Article\n%M {0}\n%T {1}\n%X {2}\n\n", ""),
    "web-of-science": ("FN Web of Science\n", "PT J\nUT {0}\nTI {1}\nAB {2}\nER\n\n", "EF\n"),
    "refworks": ("", "RT Journal Article\nID {0}\nT1 {1}\nAB {2}\n\n", ""),
    "csv": ("id,title,abstract\n", '{0},"{1}","{2}"\n', ""),
    "tsv": ("id\ttitle\tabstract\n", "{0}\t{1}\t{2}\n", ""),
    "lines": ("", "{1} {2}\n", ""),
    "text": ("", "{1} {2}\n", ""),
}
_COLUMNS = ("id", "title", "abstract")

_Row = tuple[str, str, str]


def abstracts(count: int) -> Iterator[Document]:
    chance = random.Random(0)
    bodies = [" ".join(chance.choices(WORDS, k=290)) + " TNF-α." for _ in range(100)]
    for number in range(count):
        title = f"Study {number} of gout."
        text = f"{title} {bodies[number % len(bodies)]}"
        starts = sorted({text.index("gout", place) for place in range(0, 1000, 100)})
        yield Document(
            str(number),
            text,
            tuple(Entity(start, start + 4, "Disease", "gout") for start in starts),
            (Passage(0, len(title), "title"), Passage(len(title) + 1, len(text), "abstract")),
        )


def write_input(path: Path, format: str, count: int) -> None:
    documents = abstracts(count)
    rows = map(_row, documents)
    if format in _TEMPLATES:
        opening, record, closing = _TEMPLATES[format]
        write_text(path, [opening, *(record.format(*row) for row in rows), closing])
    elif format == "webanno":
        write_text(path, map(_webanno, documents))
    elif format in _SAVERS:
        _SAVERS[format](path, rows)
    else:
        write_documents(documents, path, format=format)


def _row(document: Document) -> _Row:
    title, abstract = (document.text[start:end] for start, end, _ in document.passages)
    return document.id, title, abstract


def _webanno(document: Document) -> str:
    rows = ["#FORMAT=WebAnno TSV 3.3", "#T_SP=custom.Span|label", "", f"#Text={document.text}"]
    labels, start = {entity.start: entity.label for entity in document.entities}, 0
    for number, word in enumerate(document.text.split(), start=1):
        rows.append(f"1-{number}\t{start}-{start + len(word)}\t{word}\t{labels.get(start, '_')}")
        start += len(word) + 1
    return "\n".join(rows) + "\n"


def _excel(path: Path, rows: Iterable[_Row]) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(_COLUMNS)
    for id, title, abstract in rows:
        sheet.append((id, title, f"{id} {abstract}"))  # a workbook stores equal texts once
    book.save(path)


def _parquet(path: Path, rows: Iterable[_Row]) -> None:
    import pyarrow
    import pyarrow.parquet

    table = pyarrow.table(list(zip(*rows, strict=True)), names=_COLUMNS)
    pyarrow.parquet.write_table(table, path, use_dictionary=False)


def _tar(path: Path, rows: Iterable[_Row]) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for row in rows:
            header, content = tarfile.TarInfo(f"{row[0]}.nxml"), _JATS.format(*row).encode()
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content))


def _zip(path: Path, rows: Iterable[_Row]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for row in rows:
            packed.writestr(f"{row[0]}.nxml", _JATS.format(*row))


_SAVERS = {"excel": _excel, "parquet": _parquet, "tar": _tar, "zip": _zip}
