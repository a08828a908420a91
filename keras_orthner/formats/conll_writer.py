"""Documents as CoNLL: tab-separated tokens and IOB2 tags."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from keras_orthner.documents import Document, Entity, Passage
from keras_orthner.formats.conll import DOCUMENT_START
from keras_orthner.formats.losses import FIELD_BREAK, count_lost, one_word
from keras_orthner.formats.source import Notes

_TOKEN = re.compile(r"[\w\u0300-\u036f]+|\S")  # an accent stays with its letter
_SENTENCE_END = re.compile(r"[.!?](?=\s+[A-Z])|\S(?=[^\S\n]*\n[^\S\n]*\n)")


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    marked = False
    for document in documents:
        count_lost(document, notes, "scores", "meta")
        text = document.text
        tokens = sorted(span for span in document.tokens if text[span[0] : span[1]].strip())
        tokens = tokens or _cut(document)
        if not tokens:
            notes["empty documents left out"] += 1
            continue
        words = [FIELD_BREAK.sub(" ", text[start:end]) for start, end in tokens]
        notes["ids that the output format cannot hold"] += 1
        if " ".join(words) != text:
            notes["documents whose spacing, and so offsets, CoNLL cannot hold"] += 1
        tags = _tags(document, tokens, notes)
        openings = _sentence_openings(document, tokens, tags)
        # A file that came as bare sentences is written as bare sentences.
        marked = marked or bool(openings) or not document.tokens
        rows = [f"{DOCUMENT_START}\tO\n\n"] if marked else []
        for index, (word, tag) in enumerate(zip(words, tags, strict=True)):
            rows.append(f"\n{word}\t{tag}\n" if index in openings else f"{word}\t{tag}\n")
        yield "".join(rows) + "\n"


def _cut(document: Document) -> list[tuple[int, int]]:
    """Words and punctuation marks, also cut wherever a mention or a passage starts or ends."""
    spans: list[Entity | Passage] = [*document.entities, *document.passages]
    edges = {edge for span in spans for edge in (span.start, span.end)}
    return [
        match.span()
        for start, end in pairwise(sorted({0, len(document.text)} | edges))
        for match in _TOKEN.finditer(document.text, start, end)
    ]


def _tags(document: Document, tokens: list[tuple[int, int]], notes: Notes) -> list[str]:
    """Of overlapping mentions the longest is kept, and then the first."""
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    tags = ["O"] * len(tokens)
    for start, end, label, _, _ in sorted(
        document.entities, key=lambda entity: (entity.start - entity.end, entity[:3])
    ):
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if first >= last:
            notes["mentions of no token left out"] += 1
        elif any(tag != "O" for tag in tags[first:last]):
            notes["overlapping mentions left out"] += 1
        else:
            if (starts[first], ends[last - 1]) != (start, end):
                notes["mentions moved to the edges of their tokens"] += 1
            word = one_word(label, notes)
            tags[first:last] = [f"B-{word}"] + [f"I-{word}"] * (last - first - 1)
    return tags


def _sentence_openings(
    document: Document, tokens: list[tuple[int, int]], tags: list[str]
) -> set[int]:
    """The tokens that open a sentence other than the first. None is inside a mention."""
    ends = [passage.end for passage in document.passages]
    if not document.tokens:
        ends += [match.end() for match in _SENTENCE_END.finditer(document.text)]
    indices = (bisect_left(tokens, (end, end)) for end in ends)
    return {index for index in indices if 0 < index < len(tags) and tags[index][0] != "I"}
