"""One self-contained HTML page: the texts with their mentions coloured, and a legend."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from keras_orthner.documents import Concept, Document
from keras_orthner.formats.identifiers import publisher_page
from keras_orthner.formats.segments import segments
from keras_orthner.formats.source import Notes

HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Mentions</title>
<style>
:root { color-scheme: light dark; --fill: 88%; --line: 30%; }
@media (prefers-color-scheme: dark) { :root { --fill: 22%; --line: 75%; } }
body { display: flex; flex-direction: column; max-width: 56rem; margin: 0 auto;
  padding: 0 1rem 2rem; font: 16px/1.9 system-ui, sans-serif; overflow-wrap: anywhere; }
header { order: -1; position: sticky; top: 0; max-height: 30vh; overflow: auto;
  padding: .6rem 0; background: Canvas; border-bottom: 1px solid #8886; }
h1 { display: inline; margin-right: 1rem; font-size: 1rem; }
header mark { display: inline-block; margin: .15rem .4rem .15rem 0; padding: 0 .5rem; }
h2 { margin: 1.5rem 0 0; font-size: .85rem; opacity: .7; }
p { margin: 0; white-space: pre-wrap; }
mark { color: inherit; background: hsl(var(--hue) 75% var(--fill)); border-radius: 3px;
  print-color-adjust: exact; }
mark.overlap { border-bottom: 3px double hsl(var(--hue) 75% var(--line)); }
small { margin: 0 .15rem 0 .25rem; color: hsl(var(--hue) 75% var(--line));
  font-size: .7rem; font-weight: 600; user-select: none; }
</style>
</head>
<body>
<main>
"""
_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f]")
_GOLDEN_ANGLE = 137.5  # keeps any number of hues far apart


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    hues: dict[str, int] = {}
    counts: Counter[str] = Counter()
    total = 0
    yield HEAD
    for document in documents:
        total += 1
        for entity in document.entities:
            hues.setdefault(entity.label, round(205 + _GOLDEN_ANGLE * len(hues)) % 360)
            counts[entity.label] += 1
        text = "".join(marked(document, hues))
        yield f"<article><h2>{escape(document.id)}</h2><p>{text}</p></article>\n"
    # The legend is known only now. The style sheet moves it to the top.
    legend = "".join(
        f'<mark style="--hue:{hues[label]}">{escape(label)} <b>{count:,}</b></mark>'
        for label, count in counts.most_common()
    )
    summary = f"{counted(counts.total(), 'mention')} in {counted(total, 'document')}"
    yield f"</main>\n<header><h1>{summary}</h1>{legend}</header>\n</body>\n</html>\n"


def marked(document: Document, hues: dict[str, int]) -> Iterator[str]:
    for start, end, over, needs_line_break in segments(document):
        text = escape(document.text[start:end])
        if over:
            overlap = ' class="overlap"' if len(over) > 1 else ""
            title = escape(", ".join(f"{e.label} {e.start}-{e.end}" for e in over))
            text = (
                f'<mark{overlap} style="--hue:{hues[over[-1].label]}" title="{title}">{text}</mark>'
            )
        yield text
        for entity in reversed(over):
            _, last, label, _, score = entity
            if last == end:
                caption = escape(label) + ("" if score is None else f"&nbsp;{score:.2f}")
                caption += "".join(f" {_concept(concept)}" for concept in entity.concepts)
                yield f'<small style="--hue:{hues[label]}">{caption}</small>'
        if needs_line_break:
            yield "<br>"


def _concept(concept: Concept) -> str:
    """The id, as a link where its publisher is known, with the name and score as a tooltip."""
    score = "" if concept.score is None else f"{concept.score:.2f}"
    title, id = escape(f"{concept.name} {score}".strip()), escape(concept.id)
    if address := publisher_page(concept.id):
        return f'<a href="{escape(address)}" rel="noreferrer" title="{title}">{id}</a>'
    return f'<span title="{title}">{id}</span>'


def escape(text: str) -> str:
    """Control characters, which HTML forbids, become their Unicode pictures."""
    return _CONTROL.sub(lambda match: chr(0x2400 + ord(match[0])), html.escape(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
