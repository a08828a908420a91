"""Gilda's accuracy on the test sets' diseases and chemicals, when built from our vocabularies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.linking_accuracy import markdown, percent
from benchmarks.processes import ask
from keras_orthner.documents import Concept, Document
from keras_orthner.evaluation.concepts import judge
from keras_orthner.linking.questions import questions_of
from keras_orthner.linking.tables import VOCABULARIES, read_successors, table_path
from train.linking.sources import TEST, read_corpus


def report(data: Path, python: str) -> str:
    """`python` has Gilda. It is asked for each mention as written, and as we spell it out."""
    tables = (data / "vocabularies").resolve()
    retired, rows = read_successors(tables), []
    corpora = {name: read_corpus(data / TEST[name]) for name in ("ncbi", "bc5cdr", "biored")}
    for label in ("Disease", "Chemical"):
        names = {
            name
            for documents in corpora.values()
            for document in documents
            for (_, text), question in questions_of(document).items()
            if question.label == label
            for name in (text, question.name)
        }
        table = table_path(tables, VOCABULARIES[label])
        peer = ask("gilda_grounder", python=python, table=table, names=sorted(names))
        for corpus, gold in corpora.items():
            written, spelt = (
                [each.right for each in judge(gold, linked, retired) if each.gold.label == label]
                for linked in (grounded(gold, peer["ids"], spelt_out=x) for x in (False, True))
            )
            if written:
                rows.append([f"{corpus}, {label}", percent(written), percent(spelt)])
    return markdown([f"Gilda {peer['version']}", "As written", "Spelt out"], rows)


def grounded(
    documents: Sequence[Document], ids: Mapping[str, str], *, spelt_out: bool
) -> list[Document]:
    """The documents with the peer's ids, which are listed by name, in place of their own."""
    linked = []
    for document in documents:
        questions = questions_of(document) if spelt_out else {}
        entities = []
        for entity in document.entities:
            question = questions.get((entity.label, entity.text))
            id = ids.get(question.name if question else entity.text)
            entities.append(entity._replace(concepts=[Concept(id)] if id else []))
        linked.append(replace(document, entities=tuple(entities)))
    return linked
