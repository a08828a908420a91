"""The pretrained model's two stages: all sources for breadth, and then the best for finish."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from export.contents import read_trained
from keras_orthner.documents import Document
from keras_orthner.settings import Task
from keras_orthner.tagger import Tagger
from train.data.held_out import HeldOut
from train.distill import plain_sentences
from train.distill.convention import Convention, unsure_unless, without_strains
from train.distill.name_lists import COMPOUND_CODE
from train.distill.rewording import reworded
from train.distill.sources import LABELS, Sources
from train.jobs import Job, Part
from train.recipes import RECIPES

_BROAD = replace(
    RECIPES["default"],
    name="pretrained",
    learning_rate=4e-3,
    batch_size=64,
    epochs=10,
    min_steps=0,
    final_rate=0.15,
    weight_decay=0.02,
    dropout=0.3,
    mention_swaps=0.2,
    listed_swaps=0.5,
    capitals=0.03,
    vectors_alone=True,
)
_FINAL = replace(_BROAD, learning_rate=1.5e-3, epochs=4, final_rate=0.0, dropout=0.35)
# How often an epoch shows a source's sentences, in each stage.
_SHARES = {
    "biored": (2.0, 3.0),
    "bc5cdr": (1.5, 1.5),
    "ncbi": (1.0, 1.0),
    "nlm-gene": (1.0, 0.6),
    "gnormplus": (0.6, 0.3),
    "tmvar3": (0.8, 0.5),
    "seth": (0.3, 0.1),
    "s800": (0.7, 0.4),
    "bioid-cell-lines": (0.15, 0.08),
    "drugprot": (0.2, 0.05),
    "chia": (0.4, 0.2),
    "biocreative8-2022": (0.8, 0.5),
    "sample": (1.0, 1.0),
    "plain sentences": (0.0, 0.4),
    "listed names": (0.0, 0.6),
    "reworded abstracts": (0.0, 0.4),
}
_SILVER_SHARES = (0.2, 0.05)
_COMMON_WORDS = 50_000  # of the vectors, which are in order of frequency
_WIDER_LABELS = ("chia",)  # its conditions include pregnancy, and its drugs whole therapies


def broad_stage(
    sources: Sources, names: Sequence[Document], vectors: Path | Literal["default"]
) -> Job:
    """One CRF learns from every source, by the likelihood of all paths that agree with it."""
    leading, *others = sources.gold
    convention = Convention(leading.documents)
    known = {name.text.lower() for name in names}
    known |= {
        e.text.lower() for part in sources.gold[:3] for d in part.documents for e in d.entities
    }
    others = [unsure_unless(p, known) if p.name in _WIDER_LABELS else p for p in others]
    parts = [leading, *(convention.applied(without_strains(p)) for p in (*others, *sources.silver))]
    return Job(
        trained_on=", ".join(part.name for part in parts),
        train=_shared_out(parts, stage=0),
        dev=sources.dev,
        test=(),
        tasks=(Task("pretrained", LABELS),),
        recipe=_BROAD,
        vectors=vectors,
        names=names,
    )


def final_stage(
    broad: Job, export: Path, teacher: Tagger, sentences: Sequence[str], held_out: HeldOut
) -> Job:
    """`teacher` is the model at `export`, and labels the plain `sentences`."""
    complete = [part for part in broad.train if len(part.labels) == len(LABELS)]
    usage = Convention(document for part in complete for document in part.documents)
    names = [name for name in broad.names if not usage.is_ordinary(name.text)]
    plain = plain_sentences.labelled(sentences, teacher, names)
    common = set(read_trained(export).vocabularies.words[:_COMMON_WORDS])
    listed = held_out.others(plain_sentences.with_each_name(plain, names, teacher, common))
    codes = [
        name.text
        for name in names
        if COMPOUND_CODE.fullmatch(name.text) and name.entities[0].label == "Chemical"
    ]
    abstracts = list(reworded((d for part in complete[:2] for d in part.documents), codes))
    made = {"plain sentences": plain, "listed names": listed, "reworded abstracts": abstracts}
    added = [
        Part(name, documents, frozenset(LABELS), model_labelled=True)
        for name, documents in made.items()
        if documents
    ]
    parts = _shared_out([*broad.train, *added], stage=1)
    return replace(broad, train=parts, recipe=_FINAL, vectors="none", init=export, names=names)


def _shared_out(parts: Iterable[Part], stage: int) -> tuple[Part, ...]:
    return tuple(
        replace(part, share=_SHARES.get(part.name, _SILVER_SHARES)[stage], silent_on_others=True)
        for part in parts
    )
