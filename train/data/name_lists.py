"""Lists of names, such as an ontology's, as mentions to swap into training sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from keras_orthner.documents import Document, Entity
from keras_orthner.formats import read_documents

# Catalogues also hold descriptions and inverted names, which no author writes in a sentence.
_CATALOGUE_STYLE = re.compile(r", |[;:/\[(]|pseudogene|\b(of|with|and|or|due|in|NOS)\b")
_MOST_WORDS = 4


def read_names(folder: Path, labels: Iterable[str]) -> list[Document]:
    """From `<label>.tsv.gz` for each label, in lower case, where each line opens with a name."""
    names = []
    for label in labels:
        lines = read_documents([folder / f"{label.lower()}.tsv.gz"], format="lines")
        for name in sorted({line.text.split("\t")[0].strip() for line in lines}):
            if 0 < len(name.split()) <= _MOST_WORDS and not _CATALOGUE_STYLE.search(name):
                names.append(Document(name, name, (Entity(0, len(name), label, name),)))
    return names
