"""Documents as CoNLL: tab-separated tokens and IOB2 tags."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise, tee

from keras_orthner.documents import Document, Entity, Passage
from keras_orthner.formats.conll import DOCUMENT_START
from keras_orthner.formats.losses import FIELD_BREAK, count_lost, one_word
from keras_orthner.formats.source import Notes
from keras_orthner.passages import mark_passages

_Edges = list[tuple[int, int]]


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    marked = False
    for document, tokens, sentence_starts in _tokenised(documents):
        count_lost(document, notes, "scores", "meta", "concepts")
        text = document.text
        if not tokens:
            notes["empty documents left out"] += 1
            continue
        words = [FIELD_BREAK.sub(" ", text[start:end]) for start, end in tokens]
        notes["ids that the output format cannot hold"] += 1
        if " ".join(words) != text:
            notes["documents whose spacing, and so offsets, CoNLL cannot hold"] += 1
        tags = _tags(document, tokens, notes)
        openings = _sentence_openings(sentence_starts, tokens, tags)
        # A file that came as bare sentences is written as bare sentences.
        marked = marked or bool(openings) or not document.tokens
        rows = [f"{DOCUMENT_START}\tO\n\n"] if marked else []
        for index, (word, tag) in enumerate(zip(words, tags, strict=True)):
            rows.append(f"\n{word}\t{tag}\n" if index in openings else f"{word}\t{tag}\n")
        yield "".join(rows) + "\n"


def _tokenised(documents: Iterable[Document]) -> Iterator[tuple[Document, _Edges, list[int]]]:
    """Each with its own tokens or the pretrained model's, and the offsets where sentences break."""
    from keras_orthner.inference.text.cutting import cut
    from keras_orthner.stored.model import pretrained_rules

    marked, ahead = tee((d, mark_passages(d)) for d in documents)
    texts = cut((marks.text for _, marks in ahead), pretrained_rules())
    for (document, marks), text in zip(marked, texts, strict=True):
        breaks = [passage.end for passage in document.passages]
        tokens = sorted(span for span in document.tokens if document.text[slice(*span)].strip())
        if not tokens:
            starts, ends = (list(map(marks.original, edges)) for edges in (text.start, text.end))
            tokens = _cut_at_mentions(document, zip(starts, ends, strict=True))
            breaks += [starts[first] for first in text.firsts]
        yield document, tokens, breaks


def _cut_at_mentions(document: Document, tokens: Iterable[tuple[int, int]]) -> _Edges:
    """Also wherever a mention or a passage starts or ends inside a token."""
    spans: list[Entity | Passage] = [*document.entities, *document.passages]
    edges = sorted({edge for span in spans for edge in (span.start, span.end)})
    return [
        (first, last)
        for start, end in tokens
        for first, last in pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
        if document.text[first:last].strip()
    ]


def _tags(document: Document, tokens: _Edges, notes: Notes) -> list[str]:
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


def _sentence_openings(ends: list[int], tokens: _Edges, tags: list[str]) -> set[int]:
    """The tokens that open a sentence other than the first. None is inside a mention."""
    indices = (bisect_left(tokens, (end, end)) for end in ends)
    return {index for index in indices if 0 < index < len(tags) and tags[index][0] != "I"}
