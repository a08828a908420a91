"""What each standard vocabulary is made of, and where that is published."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from itertools import chain
from typing import NamedTuple, TypeVar

from keras_orthner.formats.source import Reading
from keras_orthner.linking.obo import read_terms, version_of
from keras_orthner.linking.publishers import mesh, ncbi
from keras_orthner.linking.publishers.downloads import Downloads
from keras_orthner.linking.tables import Row

_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh"
_MONDO = "https://purl.obolibrary.org/obo/mondo.obo"
_GENES = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO"
_TAXONOMY = "https://ftp.ncbi.nlm.nih.gov/pub/taxonomy/taxdump.tar.gz"
_CELLOSAURUS = "https://ftp.expasy.org/databases/cellosaurus/cellosaurus.obo"
_ORGANISMS = {
    9606: "Mammalia/Homo_sapiens",
    10090: "Mammalia/Mus_musculus",
    10116: "Mammalia/Rattus_norvegicus",
    7955: "Non-mammalian_vertebrates/Danio_rerio",
    7227: "Invertebrates/Drosophila_melanogaster",
    559292: "Fungi/Saccharomyces_cerevisiae",
}
_NLM_TERMS = "free, courtesy of the U.S. National Library of Medicine"

_Record = TypeVar("_Record")


class Release(NamedTuple):
    source: str
    version: str
    licence: str


def _mesh(downloads: Downloads, releases: list[Release], *trees: str) -> Iterator[Row]:
    """Next year's edition comes out early, and a past one moves to a folder of its own."""
    year = date.today().year
    folders = {year + 1: "MESH_FILES", year: "MESH_FILES"}
    editions = [*folders.items(), (year, str(year)), (year - 1, str(year - 1))]
    descriptors = downloads.fetch(*(f"{_MESH}/{at}/xmlmesh/desc{y}.gz" for y, at in editions))
    edition = descriptors.stem.removeprefix("desc")
    supplement = downloads.fetch(
        *(f"{_MESH}/{at}/xmlmesh/supp{edition}.gz" for at in ("MESH_FILES", edition))
    )
    releases.append(Release("MeSH", edition, _NLM_TERMS))
    with downloads.reading(descriptors) as reading:
        rows = list(_some(reading, mesh.descriptor_rows(reading, trees)))
    yield from rows
    with downloads.reading(supplement) as reading:
        yield from mesh.supplement_rows(reading, {row.id for row in rows}, diseases="C" in trees)


def _diseases(downloads: Downloads, releases: list[Release]) -> Iterator[Row]:
    """Mondo adds its names to the MeSH record that it matches, or else makes an OMIM one."""
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in _mesh(downloads, releases, "C", "F03"):
        rows[row.id].append(row)
    path = downloads.fetch(_MONDO)
    with downloads.reading(path) as reading:
        releases.append(Release("Mondo", version_of(reading), "CC BY 4.0"))
        for term in _some(reading, read_terms(reading)):
            matches = [id for id in term.equivalents if id in rows and id.startswith("MESH:")]
            for id in matches or [id for id in term.equivalents if id.startswith("OMIM:")]:
                rows[id].append(Row(id, term.name, "synonym" if rows[id] else "preferred"))
                for name, scope in term.synonyms:
                    rows[id].append(Row(id, name, "synonym" if scope == "EXACT" else "related"))
    return (row for its_rows in rows.values() for row in its_rows)


def _chemicals(downloads: Downloads, releases: list[Release]) -> Iterator[Row]:
    return _mesh(downloads, releases, "D")


def _genes(downloads: Downloads, releases: list[Release]) -> Iterator[Row]:
    paths = {t: downloads.fetch(f"{_GENES}/{at}.gene_info.gz") for t, at in _ORGANISMS.items()}
    releases.append(Release("NCBI Gene", downloads.date_of(paths[9606]), "public domain"))
    for taxon, path in paths.items():
        with downloads.reading(path) as reading:
            yield from _some(reading, ncbi.gene_rows(reading, taxon))


def _species(downloads: Downloads, releases: list[Release]) -> Iterator[Row]:
    path = downloads.fetch(_TAXONOMY)
    releases.append(Release("NCBI Taxonomy", downloads.date_of(path), "public domain"))
    with downloads.reading(path) as reading:
        yield from _some(reading, ncbi.taxon_rows(reading))


def _cell_lines(downloads: Downloads, releases: list[Release]) -> Iterator[Row]:
    path = downloads.fetch(_CELLOSAURUS)
    with downloads.reading(path) as reading:
        releases.append(Release("Cellosaurus", version_of(reading), "CC BY 4.0"))
        for term in _some(reading, read_terms(reading)):
            yield Row(f"Cellosaurus:{term.id}", term.name, "preferred")
            yield from (Row(f"Cellosaurus:{term.id}", name, "synonym") for name, _ in term.synonyms)


def _some(reading: Reading, records: Iterator[_Record]) -> Iterator[_Record]:
    """A file with nothing in it must not replace a vocabulary that works."""
    first = next(records, None)
    if first is None:
        raise reading.error(None, "it has none of the expected records", "Download it again")
    return chain([first], records)


# Each gives its vocabulary's rows, and adds the releases that it used to the list.
RECIPES: dict[str, Callable[[Downloads, list[Release]], Iterator[Row]]] = {
    "disease": _diseases,
    "chemical": _chemicals,
    "gene": _genes,
    "species": _species,
    "cell_line": _cell_lines,
}
