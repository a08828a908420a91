"""The corpora with ids, from a folder that holds `corpora`, `more-corpora` and `silver`."""

from __future__ import annotations

import lzma
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from keras_orthner.documents import Document
from keras_orthner.errors import FileError
from keras_orthner.formats import read_documents
from keras_orthner.labels import usual_label

_NCBI = "corpora/ncbi/NCBI{}set_corpus.txt"
_BC5CDR = "corpora/bc5cdr/CDR_{}Set.PubTator.txt"
_TRAIN = {
    "ncbi": _NCBI.format("train"),
    "bc5cdr": _BC5CDR.format("Training"),
    "biored": "more-corpora/biored/train.pubtator.gz",
    "nlm-gene": "more-corpora/nlm-gene/train.pubtator.gz",
    "gnormplus": "more-corpora/gnormplus/train.pubtator",
    "s800": "more-corpora/s800/train.pubtator.gz",
    "bioid": "more-corpora/bioid-cell-lines/train.pubtator.gz",
}
DEV = {
    "ncbi": _NCBI.format("develop"),
    "bc5cdr": _BC5CDR.format("Development"),
    "biored": "more-corpora/biored/dev.pubtator",
}
TEST = {
    "ncbi": _NCBI.format("test"),
    "bc5cdr": _BC5CDR.format("Test"),
    "biored": "more-corpora/biored/test.pubtator",
    "s800": "more-corpora/s800/test.pubtator",
    "bioid": "more-corpora/bioid-cell-lines/test.pubtator.gz",
}
# People checked only its variants.
_UNCHECKED = "more-corpora/tmvar3/train.pubtator"


class Sources(NamedTuple):
    """No document here is reserved or in a test set, and none of `dev` is elsewhere."""

    train: list[Document]
    dev: dict[str, list[Document]]
    silver: list[Document]


def load_sources(folder: Path) -> Sources:
    reserved = set((folder / "more-corpora/reserved-pmids.txt").read_text(encoding="utf-8").split())
    reserved |= {document.id for file in TEST.values() for document in read_corpus(folder / file)}
    dev = {name: _without(read_corpus(folder / file), reserved) for name, file in DEV.items()}
    reserved |= {document.id for documents in dev.values() for document in documents}
    train = _without((d for file in _TRAIN.values() for d in read_corpus(folder / file)), reserved)
    reserved |= {document.id for document in train}
    files = [folder / _UNCHECKED, *sorted((folder / "silver").glob("*.pubtator.xz"))]
    return Sources(train, dev, _without((d for file in files for d in read_corpus(file)), reserved))


def read_corpus(path: Path) -> list[Document]:
    """PubTator, under our labels. Families of genes count only where they have ids."""
    if not path.is_file():
        raise FileError(path, None, "there is no such file", "Give the folder of all corpora")
    if path.suffix == ".xz":
        with TemporaryDirectory() as folder:
            plain = Path(folder, path.stem)
            plain.write_bytes(lzma.decompress(path.read_bytes()))
            return read_corpus(plain)
    return [
        replace(
            document,
            entities=tuple(
                entity._replace(label=label)
                for entity in document.entities
                if (label := usual_label(entity.label))
                and (entity.concepts or entity.label not in ("FamilyName", "DomainMotif"))
            ),
        )
        for document in read_documents([path], format="pubtator")
    ]


def _without(documents: Iterable[Document], ids: Collection[str]) -> list[Document]:
    return [document for document in documents if document.id not in ids]
