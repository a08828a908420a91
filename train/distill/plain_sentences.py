"""Short sentences about people, which abstracts lack, labelled by a model."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from keras_orthner.documents import Document, Entity
from keras_orthner.tagger import Tagger
from train.data.examples import UNSURE
from train.data.held_out import HeldOut, sentences_of

_PERSONAL = re.compile(r"\b([Yy]our?|[Ss]he|[Hh]e|[Hh]er|[Hh]is|[Mm]y|[Pp]eople|child)\b")
_WORD = re.compile(r"[^\W\d]+")
_LONGEST = 130  # characters
_MOST = 14_000
_SURE = 0.7
_LONGEST_FRAME = 60  # characters, besides the mentions
_LABELS = ("Disease", "Chemical")
_TRIALS_IF_COMMON, _TRIALS_IF_RARE = 48, 4  # sentences for each name
_KNOWN = 0.9


def personal_sentences(texts: Iterable[str], held_out: HeldOut) -> list[str]:
    sentences = sentences_of(filter(_PERSONAL.search, texts))
    short = {s for s in sentences if len(s) <= _LONGEST and _PERSONAL.search(s)}
    usable = sorted(sentence for sentence in short if not held_out.occurs_in(sentence))
    return random.Random(0).sample(usable, min(len(usable), _MOST))


def labelled(
    sentences: Sequence[str], teacher: Tagger, names: Iterable[Document]
) -> list[Document]:
    """By the teacher, and by the list of diseases where it missed one. Its doubts are left open."""
    diseases = {name.text.lower() for name in names if name.entities[0].label == "Disease"}

    def completed(document: Document) -> Document:
        sure = [e for e in document.entities if (e.score or 0) >= _SURE]
        doubted = [e._replace(label=UNSURE) for e in document.entities if e not in sure]
        missed = [
            Entity(*word.span(), "Disease", word[0])
            for word in _WORD.finditer(document.text)
            if word[0].lower() in diseases
            and not any(e.start <= word.start() < e.end for e in document.entities)
        ]
        return replace(document, entities=(*sure, *doubted, *missed))

    return list(map(completed, teacher.stream(sentences)))


def with_each_name(
    sentences: Iterable[Document],
    names: Iterable[Document],
    teacher: Tagger,
    common_words: Collection[str],
) -> Iterator[Document]:
    """Short sentences with each listed name of one word in the place of a mention.

    Each name gets one, and those others in which the teacher misses it. Where the words around
    it give a name away, the model need not learn it.
    """
    frames, draw = _frames(sentences), random.Random(0)

    def framed(name: str, label: str, count: int) -> list[Document]:
        # Each kind is as likely, or the model would learn that a sentence has one mention.
        return [_swapped(*draw.choice(draw.choice(frames[label])), name) for _ in range(count)]

    trials: list[Document] = []
    for name in names:
        if name.text.isalpha() and frames.get(label := name.entities[0].label):
            count = _TRIALS_IF_COMMON if name.text.lower() in common_words else _TRIALS_IF_RARE
            yield from framed(name.text, label, 1)
            trials += framed(name.text, label, count)
    for trial, found in zip(trials, teacher.stream(trials, min_score=_KNOWN), strict=True):
        if trial.entities[0][:3] not in {entity[:3] for entity in found.entities}:
            yield trial


def _frames(sentences: Iterable[Document]) -> dict[str, list[list[tuple[Document, Entity]]]]:
    """Each label's mentions in short sentences: alone, among their like, or beside others."""
    kinds: defaultdict[tuple[str, bool, bool], list[tuple[Document, Entity]]] = defaultdict(list)
    for sentence in sentences:
        if len(sentence.text) - sum(len(e.text) for e in sentence.entities) <= _LONGEST_FRAME:
            alone = len(sentence.entities) == 1
            mixed = len({entity.label for entity in sentence.entities} - {UNSURE}) > 1
            for mention in sentence.entities:
                kinds[mention.label, alone, mixed].append((sentence, mention))
    return {label: [kinds[kind] for kind in kinds if kind[0] == label] for label in _LABELS}


def _swapped(sentence: Document, old: Entity, name: str) -> Document:
    """The new mention comes first."""
    text = name if old.start else name[0].upper() + name[1:]
    new, shift = (
        Entity(old.start, old.start + len(text), old.label, text),
        len(text) - len(old.text),
    )
    others = (
        e if e.start < old.start else e._replace(start=e.start + shift, end=e.end + shift)
        for e in sentence.entities
        if e != old
    )
    before, after = sentence.text[: old.start], sentence.text[old.end :]
    return Document(name, before + text + after, (new, *others))
