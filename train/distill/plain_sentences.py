"""Short sentences about people, which abstracts lack, labelled by a model."""

from __future__ import annotations

import random
import re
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
_LONGEST_FRAME = 60
_LABELS = ("Disease", "Chemical")
_TRIALS = 2  # sentences for each name, which show whether the teacher knows it
_KNOWN = 0.9
_MORE_IF_COMMON, _MORE_IF_RARE = 20, 2  # sentences for a name that it does not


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
    """Short sentences of one mention, with each listed name of one word in its place.

    A name that the teacher is unsure of gets more of them.
    """
    frames: dict[str, list[tuple[str, str]]] = {label: [] for label in _LABELS}
    for sentence in sentences:
        if len(sentence.entities) == 1 and (mention := sentence.entities[0]).label in frames:
            before, after = sentence.text[: mention.start], sentence.text[mention.end :]
            if len(before + after) <= _LONGEST_FRAME:
                frames[mention.label].append((before, after))
    draw = random.Random(0)

    def framed(name: str, label: str, count: int) -> Iterator[Document]:
        for before, after in draw.choices(frames[label], k=count):
            text = name if before else name[0].upper() + name[1:]
            mention = Entity(len(before), len(before + text), label, text)
            yield Document(name, before + text + after, (mention,))

    listed = [(name.text, name.entities[0].label) for name in names if name.text.isalpha()]
    trials = [
        d for name, label in listed if frames.get(label) for d in framed(name, label, _TRIALS)
    ]
    yield from trials[::_TRIALS]
    missed = {
        (trial.id, trial.entities[0].label)
        for trial, found in zip(trials, teacher.stream(trials, min_score=_KNOWN), strict=True)
        if trial.entities[0][:3] not in {entity[:3] for entity in found.entities}
    }
    for name, label in sorted(missed):
        more = _MORE_IF_COMMON if name.lower() in common_words else _MORE_IF_RARE
        yield from framed(name, label, more)
