"""Counts which ids each name takes, and brings retired ids up to date."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from keras_orthner.documents import Document
from keras_orthner.linking.composites import readings_of
from keras_orthner.linking.learnt import JOINER, Counts, Known, Usage
from keras_orthner.linking.names import key_of, words_of
from keras_orthner.linking.questions import Question, questions_of
from keras_orthner.linking.tables import Row

_MESH = r"MESH:[CD]\d+"
_IDS = {
    "Disease": re.compile(rf"{_MESH}|OMIM:\d+"),
    "Chemical": re.compile(_MESH),
    "Gene": re.compile(r"NCBIGene:\d+"),
    "Species": re.compile(r"NCBITaxon:\d+"),
    "CellLine": re.compile(r"Cellosaurus:CVCL_\w+"),
}
_LONGEST_NAME = 80


class Example(NamedTuple):
    """The mentions of one text in one document."""

    document: Document
    text: str
    question: Question
    ids: frozenset[str]
    mentions: int


def examples_of(documents: Iterable[Document]) -> dict[str, list[Example]]:
    """By label. A mention whose id is of another vocabulary is left out."""
    examples: dict[str, list[Example]] = {label: [] for label in _IDS}
    for document in documents:
        questions = questions_of(document)
        mentions = Counter((e.label, e.text, e.concepts) for e in document.entities)
        for (label, text, concepts), count in mentions.items():
            ids = frozenset(concept.id for concept in concepts)
            question = questions.get((label, text))
            if question and label in _IDS and all(map(_IDS[label].fullmatch, ids)):
                examples[label].append(Example(document, text, question, ids, count))
    return examples


def joined(ids: Iterable[str], successors: Mapping[str, str]) -> str:
    return JOINER.join(sorted({successors.get(id, id) for id in ids}))


def count_documents(
    examples: Iterable[Example], successors: Mapping[str, str]
) -> Counter[tuple[str, str]]:
    """In how many documents each name took each id, both as written and as spelt out."""
    seen = {
        (name, joined(example.ids, successors), example.document.id)
        for example in examples
        for name in (example.text, example.question.name)
        if example.ids and len(name) <= _LONGEST_NAME
    }
    return Counter((name, id) for name, id, _ in seen)


def learn_counts(
    gold: Sequence[Example],
    silver: Sequence[Example],
    vocabulary: Sequence[Row],
    retired: Mapping[str, str],
    orthologues: Mapping[str, str],
) -> Counts:
    """`retired` has successors, and `orthologues` the human gene for another species' one."""
    listed: dict[str, Row] = {}
    for row in vocabulary:
        listed.setdefault(row.id, row)
    used = {id for example in (*gold, *silver) for id in example.ids}
    usual = _usual_names([*gold, *silver], used.difference(listed))
    successors = _inferred_successors(usual, vocabulary)
    successors |= {id: retired[id] for id in used.difference(listed) if retired.get(id) in listed}

    in_gold, in_silver = count_documents(gold, successors), count_documents(silver, successors)
    checked = {part for _, id in in_gold for part in id.split(JOINER)}
    usages = [
        Usage(name, id, in_gold[name, id], in_silver[name, id])
        for name, id in sorted({*in_gold, *in_silver})
        if all(part in listed or part in checked for part in id.split(JOINER))
    ]
    usages = _without_whole_readings(usages)
    concepts = {}
    for id in sorted({part for usage in usages for part in usage.id.split(JOINER)}):
        if id not in listed:
            concepts[id] = Known(usual.get(id, ""))
            continue
        human = listed.get(orthologues.get(id, id), listed[id]).name.lower()
        family = human if human != listed[id].name.lower() else ""
        concepts[id] = Known(listed[id].name, listed[id].detail, family)
    return Counts(usages, concepts, successors)


def _without_whole_readings(usages: Sequence[Usage]) -> list[Usage]:
    """A list that is often given an id for each item is a list, whatever else it was taken for."""
    everyone: Counter[str] = Counter()
    split: Counter[str] = Counter()
    for usage in usages:
        if usage.gold and readings_of(usage.name):
            key = key_of(words_of(usage.name))
            everyone[key] += usage.gold
            split[key] += usage.gold * (JOINER in usage.id)
    lists = {key for key in everyone if split[key] >= everyone[key] / 3}
    return [u for u in usages if JOINER in u.id or key_of(words_of(u.name)) not in lists]


def _usual_names(examples: Iterable[Example], ids: set[str]) -> dict[str, str]:
    """The commonest name of each of these ids, and an abbreviation only if there is no other."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        if len(example.ids) == 1 and example.ids <= ids:
            names[min(example.ids)][" ".join(example.question.name.split())] += 1
    return {
        id: max(counts, key=lambda name: (not name.isupper(), counts[name], name))
        for id, counts in names.items()
    }


def _inferred_successors(usual: Mapping[str, str], vocabulary: Iterable[Row]) -> dict[str, str]:
    """A supplementary record that is gone is succeeded by the one that now has its name."""
    gone = {id: name.lower() for id, name in usual.items() if id.startswith("MESH:C")}
    wanted, owners = set(gone.values()), defaultdict(set)
    for id, name, kind, _ in vocabulary if gone else ():
        if name.lower() in wanted and kind != "related":
            owners[name.lower()].add(id)
    return {id: min(owners[name]) for id, name in gone.items() if len(owners[name]) == 1}
