"""Concept ids: from the many spellings of corpora and tools to CURIEs, and back to PubTator's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from keras_orthner.documents import Concept
from keras_orthner.labels import usual_label


class _Vocabulary(NamedTuple):
    """`spelling` captures an id's own part, which the templates take."""

    spelling: str
    curie: str
    pubtator: str
    page: str


_NCBI = "https://www.ncbi.nlm.nih.gov"
_VOCABULARIES = (
    _Vocabulary(
        r"(?:ME?SH[:_] ?)?([CD]\d{6}(?:\d{3})?)",
        "MESH:{}",
        "MESH:{}",
        "https://meshb.nlm.nih.gov/record/ui?ui={}",
    ),
    _Vocabulary(r"O?MIM[:_] ?(\d+)", "OMIM:{}", "OMIM:{}", "https://omim.org/entry/{}"),
    _Vocabulary(
        r"(?:(?:NCBI|Entrez)[ _]?Gene|Entrez|Gene(?:ID)?)[:_] ?(\d+)",
        "NCBIGene:{}",
        "{}",
        f"{_NCBI}/gene/{{}}",
    ),
    _Vocabulary(
        r"(?:(?:NCBI[ _]?)?Tax(?:on|onomy|ID)?|Species)[:_] ?(\d+)",
        "NCBITaxon:{}",
        "{}",
        f"{_NCBI}/Taxonomy/Browser/wwwtax.cgi?id={{}}",
    ),
    _Vocabulary(
        r"(?:(?:Cellosaurus:)?CVCL[:_]?|Cellosaurus:)([A-Z\d]{4})",
        "Cellosaurus:CVCL_{}",
        "CVCL:{}",
        "https://www.cellosaurus.org/CVCL_{}",
    ),
    _Vocabulary(r"(?:(?:dbSNP|RS#):(?:rs)?|rs)(\d+)", "dbSNP:rs{}", "rs{}", f"{_NCBI}/snp/rs{{}}"),
)
_OBO = re.compile(r"(CHEBI|CL|DOID|GO|HP|MONDO|PR|SO|UBERON):(\d+)", re.ASCII)
# What a bare number is depends on the mention's label.
_NUMBERS = {
    "Gene": (r"\d+", "NCBIGene:"),
    "Species": (r"\*?\d+", "NCBITaxon:"),
    "Disease": (r"\d{6}", "OMIM:"),
}
_NONE = {"", "-", "-1", "none", "null", "mesh:-1", "mesh:-"}
_JOINT = re.compile(r"[|,+]")
_ONE_ID = re.compile(r"(?:NCBI |Entrez )?[\w.#*/-]*(?:: ?[\w.:/-]+)?")
_SPECIES_OF_GENE = re.compile(r"(?<=\d)\(Tax:\d+\)", re.IGNORECASE)  # which its id implies
# tmVar describes a variant as `c|SUB|A|76|T;CorrespondingGene:672;RS#:123`.
_DESCRIPTION = re.compile(r"(?:^|;)(?:[cgmnpr][|.]|\|[A-Z]{2}|tmVar:|HGVS:|VariantGroup:)")


@lru_cache(maxsize=4096)
def _ids(field: str, kind: str | None) -> tuple[str, ...]:
    if kind == "Variant" or _DESCRIPTION.search(field):
        ids = _variant_ids(field)
    else:
        items = _SPECIES_OF_GENE.sub("", field).split(";")
        ids = [_curie(part, kind) for item in items for part in _parts(item)]
    return tuple(dict.fromkeys(id for id in ids if id.lower() not in _NONE))


def read_concepts(field: str, label: str, name: str = "") -> tuple[Concept, ...]:
    """The concepts in a file's field of ids. An id of an unknown kind is kept as it is written.

    `name` is the concept's, or those of several with bars between them.
    """
    ids = _ids(field.strip(), usual_label(label))
    if not name:
        return tuple(map(Concept, ids))
    names = [name] if len(ids) == 1 else name.split("|")
    return tuple(map(Concept, ids, names) if len(names) == len(ids) else map(Concept, ids))


def _parts(item: str) -> list[str]:
    """The ids of a composite mention. In anything else, such as a formula, a comma is its own."""
    parts = [part.strip() for part in _JOINT.split(item)]
    return parts if all(map(_ONE_ID.fullmatch, parts)) else [item.strip()]


def _variant_ids(field: str) -> list[str]:
    """The dbSNP ids, and the rest as one: the gene that it names is not what is mentioned."""
    ids: list[str] = []
    rest: list[str] = []
    place = 0
    for item in map(str.strip, field.split(";")):
        prefix = "RS#:" if item.upper().startswith("RS#:") else ""
        parts = [_curie(prefix + part, None) for part in _parts(item[len(prefix) :])]
        if all(part.startswith("dbSNP:") for part in parts):
            ids += parts
        elif item.lower() not in _NONE:
            place = place if rest else len(ids)
            rest.append(item)
    ids.insert(place, _curie(";".join(rest), None))
    return ids


def _curie(id: str, kind: str | None) -> str:
    if kind in _NUMBERS and re.fullmatch(_NUMBERS[kind][0], id, re.ASCII):
        return _NUMBERS[kind][1] + id.lstrip("*")
    return next((vocabulary.curie.format(own) for vocabulary, own in _known(id)), id)


def _known(id: str) -> Iterator[tuple[_Vocabulary, str]]:
    for vocabulary in _VOCABULARIES:
        if match := re.fullmatch(vocabulary.spelling, id, re.IGNORECASE | re.ASCII):
            yield vocabulary, match[1].upper()


def pubtator_field(concepts: Sequence[Concept], label: str) -> str:
    """The ids as PubTator spells them, in its text format and in BioC."""
    return _field(tuple(concept.id for concept in concepts), usual_label(label))


@lru_cache(maxsize=4096)
def _field(ids: tuple[str, ...], kind: str | None) -> str:
    spelt = [_shortened(id, kind) for id in ids]
    if any(map(_DESCRIPTION.search, ids)):
        return ";".join(re.sub(r"^rs(?=\d+$)", "RS#:", id) for id in spelt)
    plain = kind not in ("Gene", "Variant") and all(map(_ONE_ID.fullmatch, ids))
    return ("|" if plain else ";").join(spelt)


def _shortened(id: str, kind: str | None) -> str:
    """A gene's bare number, say, but only under a label by which it is read back."""
    short = next((vocabulary.pubtator.format(own) for vocabulary, own in _known(id)), id)
    return short if _curie(short, kind) == id else id


@lru_cache(maxsize=4096)
def publisher_page(id: str) -> str | None:
    """The concept's address, if its kind is known. Only the id's letters and digits enter it."""
    if match := _OBO.fullmatch(id):
        return f"https://purl.obolibrary.org/obo/{match[1]}_{match[2]}"
    return next((vocabulary.page.format(own) for vocabulary, own in _known(id)), None)
