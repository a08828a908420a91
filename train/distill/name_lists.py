"""Lists of names, such as an ontology's, as mentions to swap into training sentences."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_orthner.documents import Document, Entity
from keras_orthner.formats import read_documents

# Catalogues also hold descriptions and inverted names, which no author writes in a sentence.
_CATALOGUE_STYLE = re.compile(r", |[;:/\[(]|pseudogene|\b(of|with|and|or|due|in|NOS)\b")
_MOST_WORDS = 4
# MeSH files proteins among its chemicals. These endings are those of drugs' generic names.
_DRUG = re.compile(
    r"[a-z]{4,}(mab|cept|nib|vir|tide|lib|sib|stat|parib|gliflozin|xaban|siran|pant)"
)
COMPOUND_CODE = re.compile(r"[A-Z]{1,4}-?\d{4,8}[A-Z]?")
_ONE_CODE_IN = 8  # their shape is all there is to learn
_PLACEHOLDER_GENE = re.compile(r"LOC\d|LINC|MIR\d|RN[AU7]|SNOR|OR\d|TR[A-Z]-|.*(-AS\d|-DT|-IT\d)$")
_EARLY_CELL_LINE = re.compile(r"Cellosaurus:CVCL_[0-3]\d{3}")

Names = Iterator[tuple[str, str]]  # a label and a name


def as_mentions(names: Iterable[tuple[str, str]]) -> list[Document]:
    """Those that an author might write."""
    return [
        Document(name, name, (Entity(0, len(name), label, name),))
        for label, name in sorted(set(names))
        if len(name) > 2 and len(name.split()) <= _MOST_WORDS and not _CATALOGUE_STYLE.search(name)
    ]


def lexicon_names(folder: Path, *, only_brands: bool = False) -> Names:
    """Each line opens with a name. `brand.tsv.gz`, which may be absent, adds the ingredients."""
    for label in () if only_brands else ("Disease", "Gene", "Chemical"):
        yield from ((label, row[0]) for row in _rows(folder / f"{label.lower()}.tsv.gz"))
    if (brands := folder / "brand.tsv.gz").exists():
        for brand, *ingredients in _rows(brands):
            if brand.isalpha():
                yield "Chemical", brand.capitalize()
            for name in re.split("; | and ", "".join(ingredients)):
                yield "Chemical", re.sub("-[a-z]{4}$", "", name)  # a biologic's suffix


def vocabulary_names(folder: Path) -> Names:
    """From tables of id, name, kind and source: the names that are likely to be written."""
    links = list(_rows(folder / "xrefs.tsv.gz"))
    proteins = {id for id, _, relation, _ in links if relation == "product"}
    mouse_genes = {other for _, other, relation, _ in links if relation == "ortholog"}
    compounds = {id for id, other, *_ in links if other.startswith("CHEBI:")}
    indexed_taxa = {id for id, other, *_ in links if other.startswith("MESH:")}

    for id, name, kind, source in _rows(folder / "disease.tsv.gz"):
        if (
            kind == "preferred"
            or (kind == "synonym" and source == "mondo")
            or (id.startswith("MESH:D") and kind != "related" and name.isalpha())
        ):
            name = name.partition(" (")[0]
            if not name.isupper():  # most abbreviations mean something else too
                yield "Disease", _as_written(name) if source == "mesh" else name
    for id, name, kind, source in _rows(folder / "chemical.tsv.gz"):
        common = id in compounds and id.startswith("MESH:D") and source == "mesh"
        if _DRUG.fullmatch(name.lower()) or (common and kind == "preferred"):
            yield "Chemical", _as_written(name)
        elif COMPOUND_CODE.fullmatch(name) and zlib.crc32(name.encode()) % _ONE_CODE_IN == 0:
            yield "Chemical", name
    for id, name, kind, _, taxon in _rows(folder / "gene.tsv.gz"):
        human = id in proteins and kind in ("symbol", "name")
        if (human or (id in mouse_genes and kind == "symbol" and taxon.endswith(":10090"))) and (
            not _PLACEHOLDER_GENE.match(name.upper())
        ):
            yield "Gene", name
    for id, name, kind, _, rank in _rows(folder / "species.tsv.gz"):
        if (
            id in indexed_taxa
            and rank in ("species", "no rank")
            and kind in ("preferred", "common")
        ):
            yield "Species", name
            if kind == "preferred" and re.fullmatch("[A-Z][a-z]+ [a-z]+(?<!virus)", name):
                yield "Species", f"{name[0]}. {name.split()[1]}"
    for id, name, kind, _ in _rows(folder / "cell_line.tsv.gz"):
        # The first accessions went to the lines in widest use.
        if kind == "preferred" and _EARLY_CELL_LINE.fullmatch(id) and re.search("[A-Z]", name):
            yield "CellLine", name


def _as_written(heading: str) -> str:
    """MeSH capitalises every word."""
    return re.sub(r"\b[A-Z][a-z]+\b(?!')", lambda word: word[0].lower(), heading)


def _rows(path: Path) -> Iterator[list[str]]:
    return (line.text.strip("\r\n").split("\t") for line in read_documents([path], format="lines"))
