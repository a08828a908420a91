"""A document as a notebook's output.

All styles are inline, so none reaches the notebook. Text keeps the theme's colour, over fills
that let its background through.
"""

from __future__ import annotations

import re
from dataclasses import replace

from keras_orthner.documents import Document, Entity, Passage
from keras_orthner.formats.drawing import Block, blocks, counted, escape, hue

MOST_CHARACTERS = 20_000
MOST_MENTIONS = 500
_LONGEST_NAME = 100  # of an id or a label
# The pretrained model's labels have the same colours in every cell.
_USUAL_LABELS = ("Disease", "Gene", "Chemical", "Species", "Variant", "CellLine")
_TAG_OR_DELIMITER = re.compile(r"(<[^>]*>)|[$\\]")
_SURROGATE = re.compile("[\ud800-\udfff]")  # with which the notebook could not be saved


def draw(document: Document) -> str:
    shown = _beginning(document)
    labels = dict.fromkeys([*_USUAL_LABELS, *sorted({e.label for e in shown.entities})])
    hues = {label: hue(number) for number, label in enumerate(labels)}

    def look(tag: str, entity: Entity) -> str:
        if tag == "small":
            return 'style="margin:0 2px 0 4px;font-size:70%;font-weight:600"'
        fill = f"hsla({hues[entity.label]},85%,50%,0.3)"
        return f'style="color:inherit;background-color:{fill};padding:0;border-radius:3px"'

    summary = f"{escape(shown.id)}: {counted(len(document.entities), 'mention')}"
    if (len(shown.text), len(shown.entities)) != (len(document.text), len(document.entities)):
        summary += (
            f". Showing {len(shown.entities):,} of them, in the first {len(shown.text):,} "
            f"of {len(document.text):,} characters"
        )
    drawing = (
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.9;text-align:left">'
        f'<div style="font-size:85%;font-weight:600">{summary}</div>'
        '<div style="max-height:32em;overflow:auto;overflow-wrap:anywhere">'
        f"{''.join(map(_block, blocks(shown, look)))}</div></div>"
    )
    drawing = drawing.replace("<a ", '<a style="color:inherit;text-decoration:underline" ')
    # Not every notebook heeds those classes, but none looks for a formula across elements.
    drawing = _TAG_OR_DELIMITER.sub(lambda found: found[1] or f"<span>{found[0]}</span>", drawing)
    return _SURROGATE.sub("\ufffd", drawing)


def _block(block: Block) -> str:
    """A real heading would enter the notebook's table of contents."""
    weight = "" if block.depth is None else ";font-weight:bold"
    return f'<div style="white-space:pre-wrap;margin-top:0.3em{weight}">{block.html}</div>'


def _beginning(document: Document) -> Document:
    in_order = sorted(document.entities, key=lambda entity: entity.start)
    end = min([MOST_CHARACTERS, *(e.start for e in in_order[MOST_MENTIONS : MOST_MENTIONS + 1])])
    end = end or MOST_CHARACTERS  # they all start together
    return replace(
        document,
        id=str(document.id)[:_LONGEST_NAME],
        text=document.text[:end],
        entities=tuple(
            entity._replace(label=entity.label[:_LONGEST_NAME])
            for entity in in_order[:MOST_MENTIONS]
            if entity.end <= end
        ),
        passages=tuple(
            Passage(start, min(stop, end), type)
            for start, stop, type in document.passages
            if start < end
        ),
        tokens=(),
    )
