"""PMC's JATS XML: the title, abstracts and body, with captions and table cells."""

from __future__ import annotations

from collections.abc import Iterator

from keras_orthner.documents import Document
from keras_orthner.formats import citation_marks
from keras_orthner.formats.building import OTHER_LANGUAGES, citation_meta, is_english, join_passages
from keras_orthner.formats.markup import MATH, Element, prose, records, root_name, unwrapped
from keras_orthner.formats.source import Notes, Reading

_ROOTS = ("article", "pmc-articleset", "articles")
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_TITLES = ("article-title", "subtitle", "trans-title", "trans-subtitle")
_PASSAGE_TYPES = {
    **dict.fromkeys(_TITLES, "title"),
    "abstract": "abstract",
    "trans-abstract": "abstract",
    "title": "heading",
    "caption": "caption",
    "table": "table",
    "table-wrap-foot": "table",
}
_BLOCKS = {
    *_PASSAGE_TYPES,
    *("p", "sec", "td", "th", "list-item", "term", "def", "fig", "table-wrap", "fn"),
    *("disp-quote", "disp-formula", "boxed-text", "attrib", "preformat", "verse-line"),
}
_NOT_PROSE = {"label", "object-id", "tex-math", "ref-list", "alt-text", "permissions"}


def recognise(head: str) -> bool:
    return root_name(head) in _ROOTS


def read(reading: Reading) -> Iterator[Document]:
    for number, article in enumerate(records(reading, _ROOTS, "{*}article"), start=1):
        front = "{*}front/{*}article-meta/{*}"
        parts = [
            part
            for element in _sections(article, reading.notes)
            for part in _passages(element, "paragraph", reading.notes)
        ]
        if not parts:
            reading.notes["articles with no title, abstract or body"] += 1
        ids = {
            item.get("pub-id-type"): prose(item) for item in article.iterfind(f"{front}article-id")
        }
        meta = citation_meta(prose(article.find(f"{front}pub-date/{{*}}year")), ids.get("doi", ""))
        pmc = ids.get("pmc") or ids.get("pmcid")
        if pmc:
            meta["pmcid"] = pmc = "PMC" + pmc.removeprefix("PMC")
        yield join_passages(ids.get("pmid") or pmc or reading.numbered(number), parts, meta, "\n")


def _sections(article: Element, notes: Notes) -> Iterator[Element]:
    """What is read of an article: its own words, and their translations into English."""
    fronts = [*article.iterfind("{*}front/{*}article-meta"), *article.iterfind("{*}front-stub")]
    for front in fronts:
        groups = front.iterfind("{*}title-group")
        titles = [title for group in groups for title in _titles(group)]
        for element in (*titles, *front.iterchildren("{*}abstract", "{*}trans-abstract")):
            language = element.get(_LANGUAGE) or element.getparent().get(_LANGUAGE)
            if is_english(language) or not _name(element).startswith("trans-"):
                yield element
            else:
                notes[OTHER_LANGUAGES] += 1
    yield from article.iterfind("{*}body")
    yield from article.iterfind("{*}floats-group")
    for other in article.iterfind("{*}sub-article[@article-type='translation']"):
        if is_english(other.get(_LANGUAGE)):
            yield from _sections(other, notes)


def _titles(group: Element) -> Iterator[Element]:
    for child in group:
        if _name(child) == "trans-title-group":
            yield from _titles(child)
        elif _name(child) in _TITLES:
            yield child


def _passages(block: Element, kind: str, notes: Notes) -> Iterator[tuple[str, str]]:
    """A block's own text, cut wherever a block inside it, such as a table, interrupts."""
    if kind == "paragraph":  # all that is inside an abstract, a caption or a table stays that
        kind = _PASSAGE_TYPES.get(_name(block), kind)
    run: list[str] = []
    for item in _content(block):
        if isinstance(item, str):
            run.append(item)
        else:
            yield kind, citation_marks.removed(unwrapped("".join(run)), notes)
            run = []
            yield from _passages(item, kind, notes)
    yield kind, citation_marks.removed(unwrapped("".join(run)), notes)


def _content(element: Element) -> Iterator[Element | str]:
    """Text and blocks in reading order, through any inline markup."""
    yield element.text or ""
    for child in element:
        name = _name(child)
        if name in _BLOCKS:
            yield child
        elif child.tag == MATH:
            yield prose(child)
        elif name in ("sup", "xref") and (mark := citation_marks.flagged(child, name)):
            yield mark
        elif name == "break":
            yield " "
        elif name not in _NOT_PROSE:
            yield from _content(child)
        yield child.tail or ""


def _name(element: Element) -> str:
    """The tag without its namespace. An unexpanded entity has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
