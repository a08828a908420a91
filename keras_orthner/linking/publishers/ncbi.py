"""NCBI Gene's `gene_info` and NCBI Taxonomy's dump."""

from __future__ import annotations

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator

from keras_orthner.formats.source import Reading
from keras_orthner.linking.tables import Row, cells_of

_GENE_COLUMNS = (
    "#tax_id",
    "GeneID",
    "Symbol",
    "Synonyms",
    "description",
    "Other_designations",
    "type_of_gene",
)
_NAME_KINDS = {
    "scientific name": "preferred",
    "synonym": "synonym",
    "equivalent name": "synonym",
    "common name": "common",
    "genbank common name": "common",
    "acronym": "acronym",
    "genbank acronym": "acronym",
}
_PLACEHOLDER = re.compile(r"\b(?:sp|cf|aff)\.|uncultured|unclassified|unidentified|environmental")


def gene_rows(reading: Reading, taxon: int) -> Iterator[Row]:
    """The genes of one taxon, less regulatory regions and unnamed non-coding loci."""
    for its_taxon, id, symbol, aliases, name, others, kind in cells_of(reading, _GENE_COLUMNS):
        unnamed = symbol == f"LOC{id}" and kind != "protein-coding"
        if (
            its_taxon != str(taxon)
            or symbol == "NEWENTRY"
            or kind == "biological-region"
            or unnamed
        ):
            continue
        fields = {"symbol": symbol, "name": name, "alias": aliases, "synonym": others}
        for role, field in fields.items():
            for text in field.split("|"):
                if text != "-" and not text.startswith("uncharacterized"):
                    yield Row(f"NCBIGene:{id}", text, role, f"NCBITaxon:{taxon}")


def taxon_rows(reading: Reading) -> Iterator[Row]:
    """Taxa, less the placeholders that have no common name or acronym."""
    ranks: dict[str, str] = {}
    names: dict[str, list[tuple[str, str]]] = defaultdict(list)
    try:
        with tarfile.open(fileobj=reading.binary, mode="r|") as archive:
            for member in archive:
                lines = archive.extractfile(member) or ()
                if member.name == "nodes.dmp":
                    ranks = {id: rank for id, _, rank, *_ in _fields(lines)}
                elif member.name == "names.dmp":
                    for id, name, _, kind, *_ in _fields(lines):
                        if kind in _NAME_KINDS and not _PLACEHOLDER.search(name):
                            names[id].append((name, _NAME_KINDS[kind]))
    except (tarfile.TarError, ValueError):
        raise reading.error(None, "this is not a whole taxonomy", "Download it again") from None
    for id, its_names in names.items():
        its_names.sort(key=lambda name: name[1] != "preferred")
        if id in ranks and any(kind != "synonym" for _, kind in its_names):
            yield from (Row(f"NCBITaxon:{id}", name, kind, ranks[id]) for name, kind in its_names)


def _fields(lines: Iterable[bytes]) -> Iterator[list[str]]:
    return (line.decode().rstrip("\t|\r\n").split("\t|\t") for line in lines)
