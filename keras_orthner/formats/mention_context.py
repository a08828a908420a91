"""Where each mention stands: its sentence and its section."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import repeat, tee

from keras_orthner.documents import Document
from keras_orthner.passages import mark_passages

Cells = tuple[str | int | float | None, ...]


def context_names(sentence: bool, section: bool) -> tuple[str, ...]:
    return ("sentence_number", "sentence") * sentence + ("section",) * section


def with_context(
    documents: Iterable[Document], sentence: bool, section: bool
) -> Iterator[tuple[Document, list[Cells]]]:
    """Each document, with the cells of `context_names` for each of its mentions."""
    for document, spans in _with_sentences(documents) if sentence else zip(documents, repeat([])):
        cells: list[Cells] = (
            _sentences(document, spans) if sentence else [()] * len(document.entities)
        )
        if section:
            cells = [(*own, kind) for own, kind in zip(cells, _sections(document), strict=True)]
        yield document, cells


def _with_sentences(
    documents: Iterable[Document],
) -> Iterator[tuple[Document, list[tuple[int, int]]]]:
    from keras_orthner.inference.text.cutting import cut
    from keras_orthner.stored.model import pretrained_rules

    behind, ahead = tee((document, mark_passages(document)) for document in documents)
    texts = cut((marked.text for _, marked in ahead), pretrained_rules())
    for (document, marked), text in zip(behind, texts, strict=True):
        edges = [(text.start[own.start], text.end[own.stop - 1]) for own in text.sentences()]
        yield document, [(marked.original(start), marked.original(end)) for start, end in edges]


def _sentences(document: Document, spans: list[tuple[int, int]]) -> list[Cells]:
    """A mention that runs on past its sentence's end has the next one's text too."""
    spans = spans or [(0, len(document.text))]
    starts = [start for start, _ in spans]
    cells: list[Cells] = []
    for entity in document.entities:
        first, last = (
            max(bisect_right(starts, at) - 1, 0) for at in (entity.start, entity.end - 1)
        )
        cells.append((first + 1, document.text[spans[first][0] : spans[last][1]]))
    return cells


def _sections(document: Document) -> Iterator[str | None]:
    """The type of the passage in which each mention begins."""
    passages = sorted(document.passages)
    starts = [passage.start for passage in passages]
    for entity in document.entities:
        place = bisect_right(starts, entity.start) - 1
        inside = place >= 0 and entity.start < passages[place].end
        yield (passages[place].type or None) if inside else None
