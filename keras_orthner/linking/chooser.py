"""One label's three steps, from names to concepts, for many documents at once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from keras_orthner.documents import Concept
from keras_orthner.linking.abbreviations import are_initials
from keras_orthner.linking.arrays import Arrays, best_first, places_in_runs, unpack_strings
from keras_orthner.linking.candidates import find_candidates
from keras_orthner.linking.composites import readings_of
from keras_orthner.linking.context import KEPT, RANKING, weigh_context
from keras_orthner.linking.learnt import JOINER
from keras_orthner.linking.questions import Question
from keras_orthner.linking.ranker import Choices, Ranker
from keras_orthner.linking.species import weigh_species

_REMEMBERED_NAMES = 100_000
_NAMES_AT_ONCE = 1_000
_SURE_PART = 0.4
_SURE_ENOUGH = 0.8  # among readings this sure, the first is taken
_NOTHING = np.array([([-1] * KEPT, [0] * KEPT, False, False)], RANKING).tobytes()


Asked = tuple[int, Question]
"""A question, after the number of its document."""


class _Name(NamedTuple):
    ranking: bytes  # one RANKING, as joining bytes is the quickest way to an array
    group: int
    best: float
    known: bool

    @property
    def is_settled(self) -> bool:
        return self.known and self.best >= _SURE_PART


class Chooser:
    """Safe in several threads: what it remembers is only ever added to, or replaced whole."""

    def __init__(self, label: str, index: Arrays, rankers: Mapping[str, Ranker]) -> None:
        self.label, self.index, self.rankers = label, index, rankers
        self.short_is_name = label in ("Gene", "CellLine")
        self._memory: tuple[dict[str, _Name], dict[str, Sequence[str]]] = {}, {}

    def choose(
        self, texts: Sequence[str], asked: Sequence[Asked], min_score: float
    ) -> list[tuple[Concept, ...]]:
        """The likeliest concepts for each question, if they score high enough."""
        origins, parts = self.split(asked)
        answered, concept, score = best_of(*self._judged("context", self.context(parts)))
        if self.label != "Gene":
            concept = self.index["group_edges"][concept]
        elif len(answered):
            species = self.species(texts, [parts[n] for n in answered.tolist()], concept)
            _, concept, share = best_of(*self._judged("species", species))
            score = score * share
        answered, concept, score = (each[score >= min_score] for each in (answered, concept, score))
        distinct, numbers = np.unique(concept, return_inverse=True)
        ids, names = (
            unpack_strings(self.index, x, distinct) for x in ("concept_id", "concept_name")
        )
        answers: list[tuple[Concept, ...]] = [()] * len(asked)
        for part, n, p in zip(
            answered.tolist(), numbers.tolist(), score.round(3).tolist(), strict=True
        ):
            found = _concepts(ids[n], names[n], p)
            if earlier := answers[origins[part]]:
                found = earlier + tuple(c for c in found if all(c.id != e.id for e in earlier))
            answers[origins[part]] = found
        return answers

    def split(self, asked: Sequence[Asked]) -> tuple[list[int], list[Asked]]:
        """Composite names as their parts: each part's place in `asked`, and the part."""
        if len(self._memory[0]) > _REMEMBERED_NAMES:
            self._memory = {}, {}
        splits = self._memory[1]
        new = {question.name for _, question in asked}.difference(splits)
        # Short forms and hints come along, as each call has its cost.
        whole = self._ranked(new.union(*(q[2:] for _, q in asked if q.short or q.hint)))
        readings = {name: readings_of(name) for name in new if not whole[name].is_settled}
        ranked = self._ranked({p for all in readings.values() for parts in all for p in parts})
        for name in new:
            its = readings.get(name)
            splits[name] = _best_reading(whole[name], its, ranked) if its else ()
        origins, parts = [], []
        for number, each in enumerate(asked):
            if split := splits[each[1].name]:
                origins += [number] * len(split)
                parts += [(each[0], Question(self.label, part)) for part in split]
            else:
                origins.append(number)
                parts.append(each)
        return origins, parts

    def candidates(self, names: Sequence[str]) -> tuple[Choices, np.ndarray]:
        return find_candidates(self.label, self.index, names)

    def context(self, asked: Sequence[Asked]) -> Choices:
        documents, questions = zip(*asked, strict=True)
        _, *columns = zip(*questions, strict=True)
        ranked = self._ranked(set().union(*columns))
        names, shorts, hints = (
            np.frombuffer(b"".join([ranked[name].ranking for name in column]), RANKING)
            for column in columns
        )
        initials = np.array([bool(q.hint) and are_initials(q.name, q.hint) for q in questions])
        return weigh_context(
            np.array(documents), names, shorts, hints, initials, short_is_name=self.short_is_name
        )

    def species(self, texts: Sequence[str], asked: Sequence[Asked], groups: np.ndarray) -> Choices:
        documents = np.array([document for document, _ in asked])
        names = [question.short or question.name for _, question in asked]
        return weigh_species(self.index, texts, documents, names, groups)

    def _judged(self, step: str, choices: Choices) -> tuple[Choices, np.ndarray]:
        return choices, self.rankers[step].probabilities(choices)

    def _ranked(self, names: Collection[str]) -> dict[str, _Name]:
        """A dictionary with at least these names."""
        memory = self._memory[0]
        memory.setdefault("", _Name(_NOTHING, -1, 0, False))
        new = [name for name in names if name not in memory]
        for start in range(0, len(new), _NAMES_AT_ONCE):
            batch = new[start : start + _NAMES_AT_ONCE]
            memory.update(zip(batch, self._rank(batch), strict=True))
        return memory

    def _rank(self, names: Sequence[str]) -> Iterable[_Name]:
        choices, known = self.candidates(names)
        probability = self.rankers["name"].probabilities(choices)
        order, place = _in_order(choices, probability)
        rankings = np.frombuffer(_NOTHING * len(names), RANKING).copy()
        order, place = order[place < KEPT], place[place < KEPT]
        rankings["group"][choices.question[order], place] = choices.candidate[order]
        rankings["probability"][choices.question[order], place] = probability[order]
        rankings["known"] = known
        rankings["is_short"] = [len(name) < 6 and not name.islower() for name in names]
        records = rankings.view(f"V{RANKING.itemsize}").tolist()
        groups, best = (rankings[field][:, 0].tolist() for field in ("group", "probability"))
        return map(_Name, records, groups, best, known.tolist())


def best_of(choices: Choices, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The questions that have candidates, the best one of each, and its probability."""
    order, place = _in_order(choices, probability)
    best = order[place == 0]
    return choices.question[best], choices.candidate[best], probability[best]


def _concepts(id: str, name: str, score: float) -> tuple[Concept, ...]:
    if JOINER not in id:
        return (Concept(id, name, score),)
    pairs = zip(id.split(JOINER), name.split("\t"), strict=True)
    return tuple(Concept(*pair, score) for pair in pairs)


def _in_order(choices: Choices, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = best_first(choices.question, probability)
    return order, places_in_runs(choices.question[order])


def _best_reading(
    whole: _Name, readings: Iterable[Sequence[str]], ranked: Mapping[str, _Name]
) -> Sequence[str]:
    """The parts, if they are about as sure as the whole name, or it was taken for one of them."""

    def sureness(parts: Sequence[str]) -> float:
        return min(ranked[part].best for part in parts)

    best = max(readings, key=lambda parts: min(sureness(parts), _SURE_ENOUGH))
    groups = {ranked[part].group for part in best}
    rival = 0 if len(groups) > 1 and whole.group in groups else whole.best - 0.3
    return best if sureness(best) > max(_SURE_PART, rival) else ()
