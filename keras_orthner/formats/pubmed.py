"""PubMed XML, as the baseline files and EFetch give it: titles and abstracts."""

from __future__ import annotations

from collections.abc import Iterator

from keras_orthner.documents import Document
from keras_orthner.formats.building import (
    OTHER_LANGUAGES,
    citation_meta,
    is_english,
    join_passages,
    title_of,
)
from keras_orthner.formats.markup import Element, prose, records, root_name
from keras_orthner.formats.source import Notes, Reading

_ARTICLES = ("PubmedArticle", "PubmedBookArticle")
_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", *_ARTICLES)


def recognise(head: str) -> bool:
    return root_name(head) in _ROOTS


def read(reading: Reading) -> Iterator[Document]:
    for number, record in enumerate(records(reading, _ROOTS, *_ARTICLES, "DeleteCitation"), 1):
        if record.tag == "DeleteCitation":
            reading.notes["notices of deleted citations left out"] += len(record)
            continue
        citation = _child(record, "MedlineCitation", "BookDocument")
        if citation is None:
            cause = f"this <{record.tag}> holds no citation"
            reading.reject(reading.error(record.sourceline, cause, "Download the file again"))
            continue
        article = _child(citation, "Article")
        if article is None:  # a book
            article = citation
        title = title_of(
            prose(_child(article, "ArticleTitle")) or prose(_child(article, "Book/BookTitle")),
            prose(_child(article, "VernacularTitle")),
        )
        sections = _sections(_child(article, "Abstract"))
        sections = sections or _other_abstract(citation, reading.notes)
        yield join_passages(
            prose(_child(citation, "PMID")) or reading.numbered(number),
            [("title", title), *(("abstract", section) for section in sections)],
            _meta(record, article),
        )


def _sections(abstract: Element | None) -> list[str]:
    parts = () if abstract is None else abstract.iterchildren("AbstractText")
    return [text for part in parts if (text := prose(part))]


def _other_abstract(citation: Element, notes: Notes) -> list[str]:
    """The first English abstract that someone other than the authors supplied."""
    others = list(citation.iterchildren("OtherAbstract"))
    for other in others:
        if is_english(other.get("Language")) and (sections := _sections(other)):
            return sections
    if foreign := sum(not is_english(other.get("Language")) for other in others):
        notes[OTHER_LANGUAGES] += foreign
    return []


def _meta(record: Element, article: Element) -> dict[str, object]:
    date = _child(article, "Journal/JournalIssue/PubDate", "Book/PubDate")
    identifiers = _child(record, "PubmedData/ArticleIdList", "PubmedBookData/ArticleIdList")
    dois = [
        *(item for item in _children(identifiers) if item.get("IdType") == "doi"),
        *(item for item in article.iterchildren("ELocationID") if item.get("EIdType") == "doi"),
    ]
    year = "" if date is None else prose(_child(date, "Year", "MedlineDate"))
    return citation_meta(year, prose(dois[0]) if dois else "")


def _children(element: Element | None) -> Iterator[Element]:
    return iter(()) if element is None else element.iterchildren("*")


def _child(element: Element, *paths: str) -> Element | None:
    """The first of the paths that exists. Several times faster than `find`."""
    for path in paths:
        found = element
        for tag in path.split("/"):
            found = next(found.iterchildren(tag), None)
            if found is None:
                break
        else:
            return found
    return None
