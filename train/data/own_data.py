"""Prepares and describes the splits that a user gives."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.labels import LabelMap, check_label_map, labels_of, relabel
from keras_orthner.passages import mark_passages
from keras_orthner.stored import MAX_CHARACTERS
from train.corpora import Corpus

_DEV_SHARE = 0.1


def splits_of(corpus: Corpus) -> dict[str, Sequence[Document]]:
    return {"train": corpus.train, "dev": corpus.dev, "test": corpus.test}


def mapped(corpus: Corpus, mapping: LabelMap) -> Corpus:
    check_label_map(mapping, labels_of((*corpus.train, *corpus.dev, *corpus.test)))
    splits = splits_of(corpus).values()
    return Corpus(corpus.name, *(tuple(relabel(split, mapping)) for split in splits))


def with_dev(corpus: Corpus) -> Corpus:
    """Hold out a tenth of the documents. The choice depends on their text alone.

    Copies of a text stay together, both sides get mentions, and training keeps every label.
    """
    annotated = {document.text for document in corpus.train if document.entities}
    ordered = sorted(corpus.train, key=lambda document: _digest(document.text))
    last_of_label = {e.label: document.text for document in ordered for e in document.entities}
    if not (spare := annotated - set(last_of_label.values())):
        raise OrthnerError(
            "The training set has too few documents with mentions to hold one out. "
            "Give more, or a development set with --dev."
        )
    empty = {document.text for document in corpus.train} - annotated
    held = {
        *sorted(spare, key=_digest)[: max(round(_DEV_SHARE * len(annotated)), 1)],
        *sorted(empty, key=_digest)[: round(_DEV_SHARE * len(empty))],
    }
    return replace(
        corpus,
        train=tuple(document for document in corpus.train if document.text not in held),
        dev=tuple(document for document in corpus.train if document.text in held),
    )


def check_usable(corpus: Corpus) -> None:
    """Refuse now what would otherwise fail, or mislead, after the training."""
    for name, documents in splits_of(corpus).items():
        if (documents or name == "train") and not labels_of(documents):
            raise OrthnerError(f"The {name} set has no mentions. Check its files, and any --map.")
        if documents and labels_of(documents).isdisjoint(labels_of(corpus.train)):
            raise OrthnerError(
                f"The {name} set's labels ({', '.join(sorted(labels_of(documents)))}) are not in "
                "the training set. Rename them with --map OLD=NEW."
            )
        for document in documents:
            if (size := len(mark_passages(document).text)) > MAX_CHARACTERS:
                raise OrthnerError(
                    f"Document {document.id} of the {name} set has {size:,} "
                    f"characters, and the limit is {MAX_CHARACTERS:,}. Split it."
                )


def describe(corpus: Corpus) -> Iterator[str]:
    splits = {name: documents for name, documents in splits_of(corpus).items() if documents}
    for name, documents in splits.items():
        counts = Counter(entity.label for document in documents for entity in document.entities)
        mentions = ", ".join(f"{count:,} {label}" for label, count in sorted(counts.items()))
        yield f"{name + ':':<6} {len(documents):,} documents; {mentions}"
        if unseen := sorted(set(counts) - labels_of(corpus.train)):
            labels = ", ".join(unseen)
            yield f"note: {name} has labels that train lacks, and all count as missed: {labels}"
    for (first, these), (second, those) in combinations(splits.items(), 2):
        texts = {_squeezed(document) for document in these} - {""}
        if shared := [document.id for document in those if _squeezed(document) in texts]:
            found = f"{len(shared):,} (first: {shared[0]})"
            yield f"note: documents of {second} that are also in {first}: {found}"


def _squeezed(document: Document) -> str:
    return "".join(document.text.split())


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()
