"""Short sentences about people, which abstracts lack, labelled by a model."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable, Iterator, Sequence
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
_SHOWINGS = {"Disease": 4, "Chemical": 1}  # a drug's spelling tells more than a disease's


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


def with_each_name(sentences: Iterable[Document], names: Iterable[Document]) -> Iterator[Document]:
    """Short sentences of one mention, with each listed name of one word in its place."""
    frames: dict[str, list[tuple[str, str]]] = {label: [] for label in _SHOWINGS}
    for sentence in sentences:
        if len(sentence.entities) == 1 and (mention := sentence.entities[0]).label in frames:
            before, after = sentence.text[: mention.start], sentence.text[mention.end :]
            if len(before + after) <= _LONGEST_FRAME:
                frames[mention.label].append((before, after))
    draw = random.Random(0)
    for name in names:
        if frames.get(label := name.entities[0].label) and name.text.isalpha():
            for before, after in draw.choices(frames[label], k=_SHOWINGS[label]):
                text = name.text if before else name.text[0].upper() + name.text[1:]
                mention = Entity(len(before), len(before + text), label, text)
                yield Document(text, before + text + after, (mention,))
