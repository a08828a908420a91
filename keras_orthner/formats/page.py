"""One self-contained HTML page: the texts with their mentions coloured, a legend and filters.

It has no script. The filters are form controls, which the style sheet reads.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from keras_orthner.documents import Document, Entity
from keras_orthner.formats.drawing import Block, Look, blocks, counted, escape, hue
from keras_orthner.formats.source import Notes

HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Mentions</title>
<style>
:root { color-scheme: light dark; --fill: 88%; --line: 30%; scroll-padding-top: 32vh; }
@media (prefers-color-scheme: dark) { :root { --fill: 22%; --line: 75%; } }
body { display: flex; flex-direction: column; max-width: 56rem; margin: 0 auto;
  padding: 0 1rem 2rem; font: 16px/1.9 system-ui, sans-serif; overflow-wrap: anywhere; }
header { order: -1; z-index: 1; position: sticky; top: 0; max-height: 30vh; overflow: auto;
  padding: .6rem 0; background: Canvas; border-bottom: 1px solid #8886; }
h1 { display: inline; margin-right: 1rem; font-size: 1rem; }
header mark { display: inline-block; margin: .15rem .4rem .15rem 0; padding: 0 .5rem; }
header label { cursor: pointer; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
legend { float: left; padding: 0 .6rem 0 0; white-space: nowrap; }
fieldset input { margin: 0 .25em 0 0; }
.scores label { display: inline-block; margin-right: .45em; }
@media (max-width: 40rem) { header { padding: .3rem 0; font-size: .8rem; line-height: 1.7; } }
h2 { margin: 1.5rem 0 0; font-size: .85rem; opacity: .7; }
p { margin: 0; white-space: pre-wrap; }
.title { margin: 0 0 .5rem; font-size: 1.3rem; line-height: 1.6; }
.heading-1 { margin: 1.5rem 0 .25rem; font-size: 1.2rem; }
.heading-2, .heading-3 { margin: 1rem 0 0; font-size: 1rem; }
.heading-3 { font-style: italic; }
.abstract, .paragraph { margin-bottom: .75rem; }
.caption, .table, .reference { padding-left: .75rem; border-left: 3px solid #8884;
  font-size: .9rem; }
.caption { margin-top: .5rem; }
.table { display: inline-block; padding: 0 .75rem; vertical-align: top; }
:is(.caption, .table) + .paragraph { margin-top: .75rem; }
.unheaded::before { content: "Abstract"; display: block; font-size: 1.2rem; font-weight: bold; }
mark { color: inherit; background: hsl(var(--hue) 75% var(--fill)); border-radius: 3px;
  print-color-adjust: exact; }
mark mark { border-bottom: 3px double hsl(var(--hue) 75% var(--line)); }
small { margin: 0 .15rem 0 .25rem; color: hsl(var(--hue) 75% var(--line));
  font-size: .7rem; font-weight: 600; user-select: none; }
</style>
</head>
<body>
<main>
"""
_MIN_SCORES = (0.5, 0.7, 0.8, 0.9, 0.95)
# The controls follow the texts in the file, but the Tab key should reach them before any link.
_FIRST = 'tabindex="1"'


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    numbers: dict[str, int] = {}
    grades: dict[str, Counter[int]] = {}
    total, has_scores = 0, False

    def look(_: str, entity: Entity) -> str:
        number = numbers[entity.label]
        return f'class="l{number} g{_grade(entity)}" style="--hue:{hue(number)}"'

    yield HEAD
    for document in documents:
        total += 1
        for entity in document.entities:
            if entity.label not in numbers:
                numbers[entity.label], grades[entity.label] = len(numbers), Counter()
            grades[entity.label][_grade(entity)] += 1
            has_scores |= entity.score is not None
        yield f"<article><h2>{escape(document.id)}</h2>{drawn(document, look, 3)}</article>\n"
    # The legend is known only now. The style sheet moves it to the top.
    mentions = sum(counts.total() for counts in grades.values())
    summary = f"{counted(mentions, 'mention')} in {counted(total, 'document')}"
    yield f"</main>\n<header><h1>{summary}</h1>"
    if numbers:
        yield _label_filter(numbers, grades)
    if has_scores:
        yield _score_filter()
    yield f"</header>\n<style>\n{''.join(_filter_rules(len(numbers)))}</style>\n</body>\n</html>\n"


def drawn(document: Document, look: Look, title_level: int) -> str:
    """The text as paragraphs and headings, of which the title is an h of `title_level`."""
    parts = blocks(document, look)
    has_sections = any(block.depth for block in parts)
    pieces = []
    for before, block in pairwise([Block("title", ""), *parts]):
        kind, depth = block.kind, block.depth
        tag = "p" if depth is None else f"h{min(title_level + depth, 6)}"
        if has_sections and (before.kind, kind) == ("title", "abstract"):
            kind += " unheaded"  # the style sheet heads it, since the text has no such word
        pieces.append(f'<{tag} class="{kind}">{block.html}</{tag}>')
    return "".join(pieces)


def _grade(entity: Entity) -> int:
    """How many of the minimum scores it reaches. A mention with no score reaches all."""
    return bisect_right(_MIN_SCORES, 1 if entity.score is None else entity.score)


def _label_filter(numbers: Mapping[str, int], grades: Mapping[str, Counter[int]]) -> str:
    choices = []
    for label in sorted(numbers, key=lambda label: -grades[label].total()):
        number, counts = numbers[label], grades[label]
        left = "".join(
            f' data-g{least}="{sum(n for grade, n in counts.items() if grade >= least):,}"'
            for least in range(1, len(_MIN_SCORES) + 1)
        )
        choices.append(
            f'<label><mark style="--hue:{hue(number)}">'
            f'<input type="checkbox" id="l{number}" checked {_FIRST}>'
            f"{escape(label)} <b{left}>{counts.total():,}</b></mark></label>"
        )
    return f"<fieldset><legend>Labels</legend>{''.join(choices)}</fieldset>"


def _score_filter() -> str:
    choices = "".join(
        f'<label><input type="radio" name="score" id="g{grade}" {_FIRST}'
        f"{'' if grade else ' checked'}>{name}</label>"
        for grade, name in enumerate(["any", *_MIN_SCORES])
    )
    return f'<fieldset class="scores"><legend>Score&nbsp;≥</legend>{choices}</fieldset>'


def _filter_rules(labels: int) -> Iterator[str]:
    """A mention that is filtered out loses its colour and its caption. Its text stays."""
    hidden = {f"#l{number}:not(:checked)": f".l{number}" for number in range(labels)}
    for least in range(1, len(_MIN_SCORES) + 1):
        hidden[f"#g{least}:checked"] = ", ".join(f".g{grade}" for grade in range(least))
        count = f"header:has(#g{least}:checked) b::before"
        yield f'{count} {{ content: attr(data-g{least}) " of "; }}\n'
    for choice, classes in hidden.items():
        chosen, these = f"main:has(+ header {choice})", f":is({classes})"
        yield f"{chosen} mark{these} {{ background: none; border: 0; }}\n"
        yield f"{chosen} mark{these} > mark {{ border: 0; }}\n"
        yield f"{chosen} small{these} {{ display: none; }}\n"
