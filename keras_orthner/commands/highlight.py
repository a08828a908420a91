"""Mentions shown in their text, for a terminal: `[gout]{Disease 0.98}`, in colour or without."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from keras_orthner.commands.shell import harmless
from keras_orthner.documents import Document
from keras_orthner.formats.segments import segments
from keras_orthner.formats.source import Notes

_COLOURS = ("1;36", "1;35", "1;32", "1;33", "1;34", "1;31")
_FAINT = "2"


def render(
    documents: Iterable[Document], notes: Notes, *, colour: bool, ids: bool
) -> Iterator[str]:
    styles: dict[str, str] = {}

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{harmless(text)}\x1b[0m" if colour and style else harmless(text)

    def style_of(label: str) -> str:
        return styles.setdefault(label, _COLOURS[len(styles) % len(_COLOURS)])

    for number, document in enumerate(documents):
        pieces = ["\n"] if number else []
        if ids:
            pieces.append(paint(f"# {document.id}", _FAINT) + "\n")
        for start, end, over, needs_line_break in segments(document):
            text = document.text[start:end]
            pieces += [paint("[", style_of(e.label)) for e in over if e.start == start]
            pieces.append(paint(text, style_of(over[-1].label) if over else ""))
            for entity in reversed(over):
                _, last, label, _, score = entity
                if last == end:
                    caption = label if score is None else f"{label} {score:.2f}"
                    caption += "".join(f" {id} {name}".rstrip() for id, name, _ in entity.concepts)
                    pieces += [paint("]", style_of(label)), paint(f"{{{caption}}}", _FAINT)]
            if needs_line_break:
                pieces.append("\n")
        yield "".join(pieces).rstrip("\n") + "\n"
