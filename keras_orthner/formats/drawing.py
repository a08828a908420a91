"""A document's text as HTML, with its headings and mentions. The caller says how they look."""

from __future__ import annotations

import html
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from keras_orthner.documents import Concept, Document, Entity
from keras_orthner.formats.identifiers import publisher_page
from keras_orthner.formats.segments import segments

# The attributes of a mention's "mark", or of its caption, which is a "small".
Look = Callable[[str, Entity], str]

# A block's kind, by the passage types of this project's readers and of PMC's BioC.
_KINDS = {
    "title": "title|front",
    "heading-1": "heading|title_1",
    "heading-2": "title_2|abstract_title_1",
    "heading-3": r"(abstract_)?title_\d+",
    "abstract": "abstract",
    "caption": r"(\w+_)?caption",
    "table": "table(_foot(note)?)?",
    "reference": "ref",
    "paragraph": "paragraph",
}
_TYPES = [(kind, re.compile(types, re.IGNORECASE)) for kind, types in _KINDS.items()]
_DEPTHS = {"title": 0, "heading-1": 1, "heading-2": 2, "heading-3": 3}
_MOST_NESTED = 8  # marks over one stretch of text; the mentions around them keep their captions
_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f]")
_GOLDEN_ANGLE = 137.5  # keeps any number of hues far apart


class Block(NamedTuple):
    """`kind` is one of `_KINDS`, or "text". A heading has a `depth`, which is 0 for the title."""

    kind: str
    html: str

    @property
    def depth(self) -> int | None:
        return _DEPTHS.get(self.kind)


def blocks(document: Document, look: Look) -> list[Block]:
    """All of the text, in order. A mention may run from one block into the next."""
    text, kinds = document.text, _kinds(document)
    starts = list(kinds)
    pieces: dict[int, list[str]] = defaultdict(list)
    for start, end, over, needs_line_break in segments(document):
        first, last = bisect_right(starts, start), bisect_left(starts, end)
        edges = pairwise([start, *starts[first:last], end])
        for number, (left, right) in enumerate(edges, start=first - 1):
            pieces[number].append(_marked(escape(text[left:right]), over, look))
        pieces[last - 1] += [_caption(e, look) for e in reversed(over) if e.end == end]
        if needs_line_break and kinds[starts[last - 1]] == "text":
            pieces[last - 1].append("<br>")
    return [Block(kind, "".join(pieces[number])) for number, kind in enumerate(kinds.values())]


def _kinds(document: Document) -> dict[int, str]:
    """The kind of block that begins at each offset. White space stays with the one before."""
    text, done = document.text, 0
    found: list[tuple[int, str]] = []

    def add_text_up_to(end: int) -> None:
        if rest := text[done:end].lstrip():
            found.append((end - len(rest), "text"))

    for start, end, type in sorted(document.passages, key=lambda p: (p.start, -p.end)):
        kind = next((kind for kind, types in _TYPES if types.fullmatch(str(type))), None)
        if kind and start >= done and text[start:end].strip():
            add_text_up_to(start)
            if kind == "title" and found and found[-1][1] != "title":
                kind = "heading-1"  # as in PMC's BioC, for the likes of "References"
            found.append((start, kind))
            done = end
    add_text_up_to(len(text))
    return {0: found[0][1] if found else "text", **dict(found[1:])}


def _marked(text: str, over: tuple[Entity, ...], look: Look) -> str:
    """One mark for each mention, so that hiding one leaves the others."""
    for entity in reversed(over[-_MOST_NESTED:]):
        title = escape(f"{entity.label} {entity.start}-{entity.end}")
        text = f'<mark {look("mark", entity)} title="{title}">{text}</mark>'
    return text


def _caption(entity: Entity, look: Look) -> str:
    caption = escape(entity.label) + ("" if entity.score is None else f"&nbsp;{entity.score:.2f}")
    caption += "".join(f" {_concept(concept)}" for concept in entity.concepts)
    return f"<small {look('small', entity)}>{caption}</small>"


def _concept(concept: Concept) -> str:
    """The id, as a link where its publisher is known, with the name and score as a tooltip."""
    score = "" if concept.score is None else f"{concept.score:.2f}"
    title, id = escape(f"{concept.name} {score}".strip()), escape(concept.id)
    if address := publisher_page(concept.id):
        return f'<a href="{escape(address)}" rel="noreferrer" title="{title}">{id}</a>'
    return f'<span title="{title}">{id}</span>'


def hue(number: int) -> int:
    """The colour of a page's label of this number."""
    return round(205 + _GOLDEN_ANGLE * number) % 360


def escape(text: str) -> str:
    """Control characters, which HTML forbids, become their Unicode pictures."""
    return _CONTROL.sub(lambda match: chr(0x2400 + ord(match[0])), html.escape(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
