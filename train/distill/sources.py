"""The labelled text that the pretrained model learns from, each source for what it knows."""

from __future__ import annotations

import lzma
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import read_documents
from keras_orthner.labels import labels_of, relabel
from train.corpora import BIORED_LABELS, load_corpus
from train.data.held_out import HeldOut, all_held_out
from train.jobs import Part

LABELS = ("Disease", "Gene", "Chemical", "Species", "Variant", "CellLine")
_GENES = dict.fromkeys(("Gene", "FamilyName"), "Gene")
_VARIANTS = dict.fromkeys(
    ("DNAMutation", "ProteinMutation", "OtherMutation", "SNP", "RS", "AcidChange"), "Variant"
) | dict.fromkeys(("DNAAllele", "ProteinAllele"), "Variant")
# Each file, and those of its labels that people checked throughout.
_GOLD = {
    "nlm-gene/train.pubtator.gz": _GENES,
    "gnormplus/train.pubtator": _GENES,
    "tmvar3/train.pubtator": _VARIANTS,
    "seth/all.pubtator": _VARIANTS,
    "s800/train.pubtator.gz": {"Species": "Species"},
    "bioid-cell-lines/train.pubtator.gz": {"CellLine": "CellLine"},
    "drugprot/train.pubtator.gz": {"CHEMICAL": "Chemical", "GENE-Y": "Gene", "GENE-N": "Gene"},
    "chia/all.pubtator.gz": {"Condition": "Disease", "Drug": "Chemical"},
}
_GOLD_HELD_OUT = ("*/dev.pubtator*", "*/test.pubtator*")
# The labels of older systems follow other conventions, so of those the text alone is used.
_SILVER = ("pubtator3-*", "biocreative8-*")
_SILVER_LABELS = {**{label: label for label in LABELS}, **BIORED_LABELS}
_ABSTRACTS_A_TOPIC = 150


@dataclass(frozen=True)
class Sources:
    gold: tuple[Part, ...]
    silver: tuple[Part, ...]
    dev: tuple[Part, ...]
    texts: tuple[str, ...]  # all the text of the above that may be trained on, and more
    held_out: HeldOut


def read_sources(
    corpora: Sequence[str],
    more_corpora: Path | None,
    silver: Path | None,
    reserved_ids: Collection[str],
    held_out_texts: Iterable[Document],
) -> Sources:
    """No part has a reserved id, or a sentence of a reserved, development or test document."""
    built_in = list(map(load_corpus, corpora))
    gold = [Part(c.name, c.train, frozenset(labels_of(c.train))) for c in built_in]
    kept_out = [*held_out_texts, *(d for corpus in built_in for d in corpus.dev + corpus.test)]
    if more_corpora:
        gold += [_part(name.split("/")[0], [more_corpora / name], _GOLD[name]) for name in _GOLD]
        kept_out += _read(path for name in _GOLD_HELD_OUT for path in more_corpora.glob(name))
    shards, unlabelled = [], []
    if silver:
        if not (files := sorted(silver.glob("*.pubtator*"))):
            raise OrthnerError(f"{silver} holds no .pubtator files. Check --silver.")
        used = [path for path in files if any(map(path.match, _SILVER))]
        shards = [_part(path.name.split(".")[0], [path], _SILVER_LABELS) for path in used]
        unlabelled = list(_read(path for path in files if path not in used))
    everything = [*(d for part in gold + shards for d in part.documents), *unlabelled]
    kept_out += (document for document in everything if document.id in reserved_ids)
    held_out = HeldOut(kept_out) if list(corpora) == ["sample"] else all_held_out(kept_out)
    usable = {id(document) for document in held_out.others(everything)}

    def filtered(part: Part) -> Part:
        return replace(part, documents=[d for d in part.documents if id(d) in usable])

    return Sources(
        tuple(map(filtered, gold)),
        tuple(replace(_balanced(filtered(shard)), model_labelled=True) for shard in shards),
        tuple(Part(c.name, c.dev, frozenset(labels_of(c.train))) for c in built_in),
        tuple(dict.fromkeys(d.text for d in everything if id(d) in usable)),
        held_out,
    )


def _part(name: str, paths: Iterable[Path], labels: Mapping[str, str]) -> Part:
    documents = list(_read(paths))
    mapping = {label: labels.get(label) for label in labels_of(documents)}
    return Part(name, relabel(documents, mapping), frozenset(labels.values()))


def _read(paths: Iterable[Path]) -> Iterator[Document]:
    for path in paths:
        with TemporaryDirectory() as folder:
            if path.suffix == ".xz":
                content, path = lzma.decompress(path.read_bytes()), Path(folder, path.stem)
                path.write_bytes(content)
            yield from read_documents([path], format="pubtator")


def _balanced(part: Part) -> Part:
    """An abstract's topic is its commonest disease, and no topic may swamp the others."""
    taken, documents = Counter[str](), []
    for document in part.documents:
        diseases = Counter(e.text.lower() for e in document.entities if e.label == "Disease")
        topic = max(diseases, key=diseases.__getitem__, default="")
        taken[topic] += 1
        if taken[topic] <= _ABSTRACTS_A_TOPIC:
            documents.append(document)
    return replace(part, documents=documents)
