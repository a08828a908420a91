"""Fits one label's rankers. A document is always judged by counts that leave it out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from string import ascii_lowercase
from zlib import crc32

import numpy as np

from keras_orthner.linking.arrays import Arrays, unpack_strings
from keras_orthner.linking.chooser import Asked, Chooser
from keras_orthner.linking.index import count_arrays
from keras_orthner.linking.learnt import Counts
from keras_orthner.linking.ranker import Ranker
from train.linking.counting import Example, count_documents, joined
from train.linking.optimising import Lesson, fit_ranker

_FOLDS = 10
_NAMES_FOR_A_SLIP = 12
_NAMES_FOR_A_MADE_UP_ONE = 25
_UNITS = {"name": 32, "context": 8, "species": 16}


def counted_from(index: Arrays, counts: Counts, gold: Sequence[Example], *, alone: bool) -> Arrays:
    """The index as it would be had these been all the gold examples.

    An index that stands `alone`, with no vocabulary, would then lack some preferred names too.
    """
    documents = count_documents(gold, counts.successors)
    in_gold = np.array([documents[usage[:2]] for usage in counts.usages])
    in_silver = np.array([usage.silver for usage in counts.usages])
    index = {**index, **count_arrays(index, in_gold, in_silver)}
    if alone:
        concept, group = (
            index[f"{x}_gold"] | index[f"{x}_silver"] > 0 for x in ("concept", "group")
        )
        index["row_kind"] = index["row_kind"] * concept[index["row_concept"]]
        index["entry_kind"] = index["entry_kind"] * group[index["entry_group"]]
    return index


def fit_rankers(
    label: str,
    index: Arrays,
    counts: Counts,
    gold: Sequence[Example],
    *,
    alone: bool,
) -> dict[str, Ranker]:
    ids = unpack_strings(index, "concept_id", np.arange(len(index["concept_group"])))
    numbers = {id: number for number, id in enumerate(ids)}
    rankers: dict[str, Ranker] = {}
    folds = []
    for fold in range(_FOLDS):
        held = [example for example in gold if _fold(example) == fold]
        rest = counted_from(index, counts, [e for e in gold if _fold(e) != fold], alone=alone)
        concepts = [numbers.get(joined(e.ids, counts.successors), -1) for e in held]
        if held:
            folds.append(_Fold(Chooser(label, rest, rankers), held, np.array(concepts)))
    for step in ("name", "context", *(["species"] if label == "Gene" else [])):
        rankers[step] = fit_ranker([getattr(fold, step)() for fold in folds], _UNITS[step])
    return rankers


def _fold(example: Example) -> int:
    return crc32(example.document.id.encode()) % _FOLDS


def _misspelt(names: Sequence[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """A few of the names with a vowel dropped or changed, as journals have too few slips."""
    random = Random(0)
    for name, group in names[::_NAMES_FOR_A_SLIP]:
        if words := list(re.finditer(r"[a-z]{6,}", name)):
            word = random.choice(words)
            if vowels := [at for at in range(word.start() + 1, word.end()) if name[at] in "aeiouy"]:
                at = random.choice(vowels)
                yield name[:at] + random.choice(["", "", *"aeio"]) + name[at + 1 :], group


def _made_up(names: Sequence[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """A few names that mean nothing, though their words begin as real ones do."""
    random = Random(0)

    def garbled(word: re.Match[str]) -> str:
        return word[0][:4] + "".join(random.choices(ascii_lowercase, k=4))

    for name, _ in names[1::_NAMES_FOR_A_MADE_UP_ONE]:
        yield re.sub(r"[A-Za-z]+", garbled, name), -1


class _Fold:
    """Makes each step's lesson. The steps before it must have been fitted."""

    def __init__(self, chooser: Chooser, examples: Sequence[Example], concepts: np.ndarray) -> None:
        self._chooser = chooser
        texts: dict[str, int] = {}
        mentions: Counter[tuple[Asked, int]] = Counter()
        for example, concept in zip(examples, concepts.tolist(), strict=True):
            number = texts.setdefault(example.document.text, len(texts))
            mentions[(number, example.question), concept] += example.mentions
        self._texts, self._asked = list(texts), [asked for asked, _ in mentions]
        self._concept = np.array([concept for _, concept in mentions])
        self._group = np.where(self._concept < 0, -1, chooser.index["concept_group"][self._concept])
        self._weight = np.sqrt(list(mentions.values()))

    def name(self) -> Lesson:
        documents: Counter[tuple[str, int]] = Counter()
        for (_, question), group in zip(self._asked, self._group.tolist(), strict=True):
            documents[question.name, group] += 1
            if question.short and self._chooser.short_is_name:
                documents[question.short, group] += 1
        if self._chooser.label in ("Disease", "Chemical"):
            real = list(documents)
            documents.update([*_misspelt(real), *_made_up(real)])
        choices, _ = self._chooser.candidates([name for name, _ in documents])
        right = choices.candidate == np.array([group for _, group in documents])[choices.question]
        return Lesson(choices, right, np.sqrt(list(documents.values())))

    def context(self) -> Lesson:
        choices = self._chooser.context(self._asked)
        return Lesson(choices, choices.candidate == self._group[choices.question], self._weight)

    def species(self) -> Lesson:
        known = np.flatnonzero(self._group >= 0)
        asked = [self._asked[number] for number in known]
        choices = self._chooser.species(self._texts, asked, self._group[known])
        right = choices.candidate == self._concept[known][choices.question]
        return Lesson(choices, right, self._weight[known])
