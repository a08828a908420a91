"""PMC's JATS XML: the title, abstracts and body, with captions and table cells."""

from __future__ import annotations

from collections.abc import Iterator

from keras_orthner.documents import Document
from keras_orthner.formats.building import citation_meta, join_passages
from keras_orthner.formats.markup import MATH, Element, prose, records, root_name, unwrapped
from keras_orthner.formats.source import Reading

_ROOTS = ("article", "pmc-articleset")
_PASSAGE_TYPES = {
    "article-title": "title",
    "abstract": "abstract",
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
        sections = (f"{front}title-group/{{*}}article-title", f"{front}abstract")
        parts = [
            part
            for path in (*sections, "{*}body", "{*}floats-group")
            for element in article.iterfind(path)
            for part in _passages(element, "paragraph")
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


def _passages(block: Element, kind: str) -> Iterator[tuple[str, str]]:
    """A block's own text, cut wherever a block inside it, such as a table, interrupts."""
    if kind == "paragraph":  # all that is inside an abstract, a caption or a table stays that
        kind = _PASSAGE_TYPES.get(_name(block), kind)
    run: list[str] = []
    for item in _content(block):
        if isinstance(item, str):
            run.append(item)
        else:
            yield kind, unwrapped("".join(run))
            run = []
            yield from _passages(item, kind)
    yield kind, unwrapped("".join(run))


def _content(element: Element) -> Iterator[Element | str]:
    """Text and blocks in reading order, through any inline markup."""
    yield element.text or ""
    for child in element:
        name = _name(child)
        if name in _BLOCKS:
            yield child
        elif child.tag == MATH:
            yield prose(child)
        elif name == "break":
            yield " "
        elif name not in _NOT_PROSE:
            yield from _content(child)
        yield child.tail or ""


def _name(element: Element) -> str:
    """The tag without its namespace. An unexpanded entity has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
