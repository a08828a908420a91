"""The pretrained model's data and recipe: one encoder, and a CRF for each label."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from export.contents import read_trained
from export.writing import write_export
from keras_orthner.bulk.model_files import digest_of, read_model_files
from keras_orthner.documents import Document
from keras_orthner.labels import labels_of
from keras_orthner.settings import Task
from keras_orthner.stored import find_export, versions
from keras_orthner.tagger import Tagger
from train.corpora import load_corpus, load_extra_corpus
from train.data.held_out import HeldOut
from train.distill.ensemble import ensemble
from train.distill.narrowing import narrowed
from train.environment import load_tagger
from train.jobs import Job, Part
from train.loop.fine_tuning import completed
from train.recipes import RECIPES

CORPORA = ("ncbi", "bc5cdr", "bc2gm")
LABELS = ("Disease", "Gene", "Chemical")
TASKS = tuple(Task(label.lower(), (label,)) for label in LABELS)
# These mark proteins by GENIA's rules, which draw other boundaries than bc2gm's. So they get
# a CRF of their own, which teaches the encoder and is then dropped.
_PROTEIN_EXTRAS = ("BioNLP11EPI", "BioNLP13GE", "Ex-PTM")
_PROTEIN = Task("protein", ("Protein",))
_PROTEIN_SHARE = 0.25

_DEFAULT = RECIPES["default"]
_BASE = replace(_DEFAULT, name="pretrained", final_rate=0.0, weight_decay=0.0, capitals=0.02)
_FIRST = replace(_BASE, sizes=replace(_BASE.sizes, char_filters=160, units=176), epochs=12)
_SECOND = replace(_FIRST, epochs=14, learning_rate=2e-3, listed_swaps=0.3)
_GENES = replace(_BASE, epochs=20, margin=1.5)
_STUDENT = replace(
    _SECOND, sizes=replace(_SECOND.sizes, units=144), epochs=10, dropout=0.4, mention_swaps=0.2
)
_TEXT_SHARE = 0.2


def first_stage(held_out: HeldOut, vectors: Path | Literal["default"]) -> Job:
    """Each corpus trains the CRFs of its own labels. No text holds a sentence of `held_out`."""
    corpora = [load_corpus(name) for name in CORPORA]
    proteins = [load_corpus("bionlp09"), *map(load_extra_corpus, _PROTEIN_EXTRAS)]

    train = [_part(corpus.name, held_out.others(corpus.train)) for corpus in corpora]
    protein_sentences = held_out.others(d for corpus in proteins for d in corpus.train)
    train.append(replace(_part("proteins", protein_sentences), share=_PROTEIN_SHARE))
    return Job(
        trained_on=", ".join(corpus.name for corpus in corpora + proteins),
        train=tuple(train),
        dev=tuple(_part(corpus.name, corpus.dev) for corpus in corpora),
        test=(),
        tasks=(*TASKS, _PROTEIN),
        recipe=_FIRST,
        vectors=vectors,
    )


def second_stage(first: Job, export: Path, names: Sequence[Document] = ()) -> Job:
    """Go on, with the first model's mentions for the labels that each corpus lacks.

    Gold mentions overrule them. That is how the chemicals' CRF learns that a gene is none.
    """
    with load_tagger(export) as tagger:
        train = tuple(completed(_with_genes(part, tagger), tagger, LABELS) for part in first.train)
    return replace(
        first,
        train=train,
        tasks=TASKS,
        helper_tasks=(_PROTEIN,),
        recipe=_SECOND,
        vectors="none",
        init=export,
        names=names,
    )


def gene_stage(first: Job) -> Job:
    """A second opinion on genes, from a model that has seen no other corpus."""
    train, dev = (
        tuple(p for p in parts if p.name == "bc2gm") for parts in (first.train, first.dev)
    )
    tasks = tuple(task for task in TASKS if "Gene" in task.labels)
    return replace(first, trained_on="bc2gm", train=train, dev=dev, tasks=tasks, recipe=_GENES)


def student_stage(
    first: Job,
    teachers: Sequence[Path],
    texts: Sequence[Document],
    names: Sequence[Document],
    base: Path,
) -> Job:
    """The first teacher, narrowed and saved under `base`, learns from all of them together."""
    members = [read_trained(export) for export in teachers]
    base /= digest_of(read_model_files(teachers[0]))[-12:]  # a rebuilt teacher is narrowed anew
    if not versions(base):
        write_export(narrowed(members[0], _STUDENT.sizes.units), base)
    parts = [part for part in first.train if part.name in CORPORA]
    if texts:
        parts.append(Part("text", texts, frozenset(), _TEXT_SHARE, model_labelled=True))
    tagger = ensemble(members)
    return replace(
        first,
        train=tuple(completed(part, tagger, LABELS) for part in parts),
        tasks=TASKS,
        recipe=_STUDENT,
        vectors="none",
        init=find_export(base),
        names=names,
    )


def _with_genes(part: Part, tagger: Tagger) -> Part:
    """For a protein corpus: the tagger's genes, and as genes the proteins that it missed."""
    if "Protein" not in part.labels:
        return part
    documents = []
    for gold, predicted in zip(
        part.documents, tagger.stream(part.documents, labels=["Gene"]), strict=True
    ):
        missed = [
            protein._replace(label="Gene")
            for protein in gold.entities
            if not any(e.start < protein.end and protein.start < e.end for e in predicted.entities)
        ]
        documents.append(replace(gold, entities=(*gold.entities, *predicted.entities, *missed)))
    return replace(part, documents=documents, labels=part.labels | {"Gene"})


def _part(name: str, documents: Iterable[Document]) -> Part:
    documents = list(documents)
    return Part(name, documents, frozenset(labels_of(documents)))
