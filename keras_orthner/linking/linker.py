"""`Linker`: documents with mentions in, the same documents with concepts out."""

from __future__ import annotations

import logging
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

import numpy as np

from keras_orthner.documents import Concept, Document, Entity
from keras_orthner.errors import OrthnerError
from keras_orthner.linking.arrays import Arrays, unpack_strings
from keras_orthner.linking.chooser import Asked, Chooser
from keras_orthner.linking.learnt import Learnt
from keras_orthner.linking.own import OwnFile, OwnVocabulary, parse_own_files
from keras_orthner.linking.questions import Question, questions_of
from keras_orthner.linking.store import find_tables, named_folder, open_index
from keras_orthner.linking.tables import VOCABULARIES
from keras_orthner.terms.concept import ListedConcept

MIN_SCORE = 0.2
# Few enough for a tagger upstream to work on meanwhile, and enough to fill the arrays.
_BATCH_DOCUMENTS = 250
_BATCH_CHARACTERS = 1_000_000
_RS_NUMBER = re.compile(r"(?<![A-Za-z])rs[ #]?([1-9]\d*)", re.IGNORECASE | re.ASCII)


class Linker:
    """Gives mentions the ids of what they name. Several threads may share one."""

    def __init__(
        self,
        learnt: Learnt,
        indexes: Mapping[str, Arrays],
        with_vocabulary: Collection[str],
        own: Sequence[OwnVocabulary] = (),
        min_score: float = MIN_SCORE,
    ) -> None:
        """Use `load`. `with_vocabulary` are the labels whose indexes hold a vocabulary."""
        self._with_vocabulary = with_vocabulary
        self._learnt, self._indexes, self._own, self._min_score = learnt, indexes, own, min_score
        self._choosers: dict[str, Chooser] = {}
        self._lock = threading.Lock()

    @classmethod
    def load(
        cls, *, vocabularies: Iterable[str | PathLike[str]] = (), min_score: float = MIN_SCORE
    ) -> Linker:
        """Use the standard vocabularies that are installed, or in ORTHNER_VOCABULARIES.

        `vocabularies` are the user's own, each as `FILE` or `LABEL=FILE`, and are asked first.
        An id that scores below `min_score` is left out.
        """
        if not 0 <= min_score <= 1:
            raise OrthnerError(f"The minimum score is {min_score}. Give a number from 0 to 1.")
        return open_linker(parse_own_files(vocabularies), named_folder(), _log_once, min_score)

    def link(self, documents: Iterable[Document]) -> list[Document]:
        """The documents in order, with each mention's `concepts` replaced by those found.

        A mention that a Tagger's term list gave an id keeps it.
        """
        return list(self.stream(documents))

    def stream(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The lazy twin of `link`: it reads at most 250 documents ahead."""
        if isinstance(documents, str | bytes | Document):
            raise TypeError("Give a list of Documents, such as link([document]).")
        return (linked for batch in _batches(documents) for linked in self._link(batch))

    @cached_property
    def _successors(self) -> dict[str, str]:
        """The current id for each retired one that the linker knows of."""
        successors: dict[str, str] = {}
        for label in VOCABULARIES:
            index = self._chooser(label).index
            numbers = np.arange(len(index["retired_edges"]) - 1)
            old, new = (unpack_strings(index, side, numbers) for side in ("retired", "successor"))
            successors.update(zip(old, new, strict=True))
        return successors

    def _chooser(self, label: str) -> Chooser:
        with self._lock:
            if label not in self._choosers:
                index = self._indexes.get(label) or self._learnt.index(label)
                rankers = self._learnt.rankers(
                    label, with_vocabulary=label in self._with_vocabulary
                )
                self._choosers[label] = Chooser(label, index, rankers)
            return self._choosers[label]

    def _link(self, documents: Sequence[Document]) -> Iterator[Document]:
        questions = list(map(questions_of, documents))
        answers: list[dict[Question, tuple[Concept, ...]]] = []
        asked: dict[str, list[Asked]] = defaultdict(list)
        for number, its in enumerate(questions):
            answers.append(dict.fromkeys(its.values(), ()))
            for question in answers[-1]:
                if question.label in VOCABULARIES:
                    asked[question.label].append((number, question))
                elif question.label == "Variant":
                    answers[-1][question] = _rs_concepts(f"{question.name} {question.short}")
        texts = [document.text for document in documents]
        for label, all_asked in asked.items():
            chosen = self._chooser(label).choose(texts, all_asked, self._min_score)
            for (number, question), concepts in zip(all_asked, chosen, strict=True):
                answers[number][question] = concepts
        for document, its, answered in zip(documents, questions, answers, strict=True):
            for vocabulary in reversed(self._own):
                for question in answered:
                    if concepts := vocabulary.look_up(question.label, question.name):
                        answered[question] = concepts
            yield _with_concepts(document, {mention: answered[q] for mention, q in its.items()})


def open_linker(
    files: Iterable[OwnFile],
    folder: Path | None,
    say: Callable[[str], None],
    min_score: float = MIN_SCORE,
) -> Linker:
    """`folder` has the standard vocabularies, if the installed ones are not to be used."""
    require_scipy()
    own, learnt, tables = list(map(OwnVocabulary, files)), Learnt(), find_tables(folder)
    indexes = {label: open_index(label, table, learnt, say) for label, table in tables.items()}
    if not tables:
        say(
            "note: linking knows only the names that it has learnt. "
            "`orthner vocabularies install` adds the whole vocabularies."
        )
    return Linker(learnt, indexes, tables, own, min_score)


def require_scipy() -> None:
    """The install for tagging alone leaves it out, since it would be a third of the size."""
    if not find_spec("scipy"):
        raise OrthnerError("Linking needs SciPy. Install it with `pip install scipy`.")


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        if not isinstance(document, Document):
            kind = type(document).__name__
            raise TypeError(f"Give Documents, not a {kind}. Tagger.tag makes them from text.")
        batch.append(document)
        size += len(document.text)
        if len(batch) >= _BATCH_DOCUMENTS or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _with_concepts(
    document: Document, found: Mapping[tuple[str, str], tuple[Concept, ...]]
) -> Document:
    entities = [
        entity
        if entity.concepts and isinstance(entity.concepts[0], ListedConcept)
        else Entity(*entity, concepts=found.get(entity[2:4], ()))
        for entity in document.entities
    ]
    return replace(document, entities=tuple(entities))


def _rs_concepts(name: str) -> tuple[Concept, ...]:
    numbers = dict.fromkeys(_RS_NUMBER.findall(name))
    return tuple(Concept(f"dbSNP:rs{number}", f"rs{number}", 1.0) for number in numbers)


@cache
def _log_once(message: str) -> None:
    logging.getLogger("keras_orthner.linking").warning(message)
