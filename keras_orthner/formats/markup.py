"""XML as a stream of records. No entity is expanded, and nothing is fetched."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from keras_orthner.formats.building import one_line
from keras_orthner.formats.source import Reading

Element = Any  # lxml has no type annotations
MATH = "{http://www.w3.org/1998/Math/MathML}math"

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ELEMENT = re.compile(r"<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)[\s/>]")
# XML allows nothing before its declaration, but pasted files often start with a blank line.
_BLANK_START = re.compile(rb"(?:\xef\xbb\xbf)?\s+")
# Looking behind keeps a long run of spaces from being scanned again at each of them.
_INDENT = re.compile(r"(?<![ \t])[ \t]*[\r\n][ \t\r\n]*")


def root_name(head: str) -> str | None:
    """The first element's name, if the text starts as XML does."""
    if not head.lstrip().startswith("<"):
        return None
    match = _ELEMENT.search(_COMMENT.sub("", head))
    return match[1] if match else None


def records(reading: Reading, roots: tuple[str, ...], *tags: str) -> Iterator[Element]:
    """Yield each element with one of the tags, and free it afterwards."""
    root = root_name(reading.head)
    if root is not None and root not in roots:
        raise reading.error(None, f"the root element is <{root}>, not <{roots[0]}>", "Check --from")
    stream: Any = reading.binary
    skipped = 0
    if not reading.is_utf8:  # --encoding overrides the declaration
        stream = codecs.EncodedFile(stream, "utf-8", reading.options.encoding)
    elif blank := _BLANK_START.match(stream.peek()):
        skipped = stream.read(blank.end()).count(b"\n")
    events = etree.iterparse(
        stream,
        tag=tags,
        encoding=None if reading.is_utf8 else "utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _, element in events:
            if unexpanded := sum(1 for _ in element.iter(etree.Entity)):
                reading.notes["XML entities left as they are written"] += unexpanded
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except UnicodeError:
        raise reading.undecodable(None) from None
    except etree.XMLSyntaxError as error:
        first = next(iter(events.error_log.filter_from_errors()), None)
        message, line = (first.message, first.line) if first else (error.msg, error.lineno)
        line = (line or 1) + skipped
        if re.search("encoding|UTF-8", message, re.IGNORECASE):
            raise reading.undecodable(line) from None
        cause = f"this is not well-formed XML ({one_line(message)})"
        raise reading.error(line, cause, "Mend it there, or download the file again") from None


def verbatim(element: Element | None) -> str:
    """All of the text inside an element, with nothing added or cut."""
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""


def prose(element: Element | None) -> str:
    """The text through inline markup, without the line breaks that only lay out the XML."""
    if element is not None and len(element):
        for formula in element.iter(MATH):
            for part in formula.iter(etree.Element):
                part.text = part.text and part.text.strip()
                if part is not formula:
                    part.tail = part.tail and part.tail.strip()
    return unwrapped(verbatim(element))


def unwrapped(text: str) -> str:
    return (_INDENT.sub(" ", text) if "\n" in text else text).strip()
