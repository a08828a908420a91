"""Annotated documents as tagged sentences."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from keras_orthner.documents import Document
from keras_orthner.inference.tags import OUTSIDE, UNLABELLED, encode_spans
from keras_orthner.inference.text.cutting import CutText, cut
from keras_orthner.inference.text.tables import TextRules, text_rules
from keras_orthner.labels import labels_of
from keras_orthner.passages import MarkedText, mark_passages
from keras_orthner.settings import Task
from train.jobs import Part

UNSURE = "\0unsure"  # the label of a span that may hold any mention, or none
WIDENED = "mentions that begin or end inside a token, widened to it for training"
OVERLAPPING = "mentions that overlap a longer one, left out of training"
TRIMMED = "mentions with a space at either end, trimmed for training"
BROKEN = "mentions that hold a sentence break, whose sentences are joined for training"
BLANK = "mentions with no visible character, left out of training"

_Span = tuple[int, int, int]  # first token, end token, label


class Example(NamedTuple):
    words: np.ndarray  # [T], places in Examples.words
    tags: np.ndarray  # [T, tasks]


@dataclass
class Examples:
    """The sentences of each part. `notes` counts the mentions that tags cannot express."""

    rules: TextRules
    words: dict[str, int] = field(default_factory=dict)  # the distinct tokens
    parts: list[tuple[Part, list[Example]]] = field(default_factory=list)
    names: list[Example] = field(default_factory=list)  # listed mentions, with no context
    notes: Counter[str] = field(default_factory=Counter)

    def word_counts(self) -> np.ndarray:
        """In the parts that people labelled."""
        used = [
            e.words for part, examples in self.parts if not part.model_labelled for e in examples
        ]
        return np.bincount(np.concatenate(used), minlength=len(self.words))


def make_examples(
    parts: Iterable[Part],
    tasks: Sequence[Task],
    names: Sequence[Document] = (),
    rules: TextRules | None = None,
) -> Examples:
    result = Examples(rules or text_rules())

    def examples_of(part: Part) -> list[Example]:
        marked = [mark_passages(document) for document in part.documents]
        texts = cut((text.text for text in marked), result.rules)
        return [
            example
            for document, marks, text in zip(part.documents, marked, texts, strict=True)
            for example in _examples(document, marks, text, part, tasks, result)
        ]

    result.parts = [(part, examples_of(part)) for part in parts]
    result.names = examples_of(Part("names", names, frozenset(labels_of(names))))
    return result


def _examples(
    document: Document,
    marks: MarkedText,
    text: CutText,
    part: Part,
    tasks: Sequence[Task],
    result: Examples,
) -> Iterator[Example]:
    starts, ends = text.start, text.end
    if marks.inserted:
        starts, ends = (list(map(marks.original, offsets)) for offsets in (starts, ends))
    known = result.words
    words = np.array([known.setdefault(word, len(known)) for word in text.words], "int32")
    tags = np.full((len(words), len(tasks)), UNLABELLED, "int32")
    firsts = set(text.firsts)
    for column, task in enumerate(tasks):
        if part.labels.intersection(task.labels):
            aligned = _aligned(document, task.labels, starts, ends, result.notes)
            spans = _disjoint(aligned, result.notes)
            tags[:, column] = known_tags = encode_spans(len(words), spans)
            if part.silent_on_others:
                others = [bit for bit, label in enumerate(task.labels) if label not in part.labels]
                open_tags = np.full(len(words), _open_tag(others))
                for first, end, _ in _aligned(document, [UNSURE], starts, ends, Counter()):
                    open_tags[first:end] = _open_tag(range(len(task.labels)))
                tags[:, column] = np.where(known_tags == OUTSIDE, open_tags, known_tags)
            for first, end, _ in spans:  # a sentence break never cuts a mention
                if breaks := firsts.intersection(range(first + 1, end)):
                    firsts -= breaks
                    result.notes[BROKEN] += 1
    for sentence in text._replace(firsts=sorted(firsts)).sentences():
        yield Example(words[sentence], tags[sentence])


def _open_tag(labels: Collection[int]) -> int:
    return UNLABELLED - sum(1 << label for label in labels) if labels else OUTSIDE


def _aligned(
    document: Document,
    labels: Sequence[str],
    starts: list[int],
    ends: list[int],
    notes: Counter[str],
) -> set[_Span]:
    spans = set()
    for entity in document.entities:
        if entity.label not in labels:
            continue
        first, end = bisect_right(ends, entity.start), bisect_left(starts, entity.end)
        if first >= end:
            notes[BLANK] += 1
            continue
        if starts[first] < entity.start or ends[end - 1] > entity.end:
            notes[WIDENED] += 1
        elif starts[first] > entity.start or ends[end - 1] < entity.end:
            notes[TRIMMED] += 1
        spans.add((first, end, labels.index(entity.label)))
    return spans


def _disjoint(spans: set[_Span], notes: Counter[str]) -> list[_Span]:
    """Of overlapping spans, keep the longest, then the first, then the first label."""
    kept, taken = [], set[int]()
    for span in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        tokens = range(span[0], span[1])
        if taken.isdisjoint(tokens):
            kept.append(span)
            taken.update(tokens)
        else:
            notes[OVERLAPPING] += 1
    return kept
