"""Labels: what other corpora call ours, and renaming and dropping them as `--map` asks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from keras_orthner.documents import Document, Entity
from keras_orthner.errors import OrthnerError

LabelMap = Mapping[str, str | None]

_OTHER_NAMES = {
    "Disease": "diseaseorphenotypicfeature specificdisease diseaseclass modifier compositemention",
    "Gene": "geneorgeneproduct geney genen geneprotein protein ggp familyname domainmotif generif "
    "stargene",
    "Chemical": "chemicalentity simplechemical drug",
    "Species": "organismtaxon organism taxon",
    "Variant": "sequencevariant mutation dnamutation proteinmutation othermutation snp rs "
    "acidchange dnaacidchange proteinacidchange dnaallele proteinallele",
    "CellLine": "",
}
_USUAL = {
    name: label for label, names in _OTHER_NAMES.items() for name in (label.lower(), *names.split())
}


@lru_cache(maxsize=256)
def usual_label(label: str) -> str | None:
    """Ours for a corpus's label, such as Gene for GeneOrGeneProduct. None if it is another kind."""
    return _USUAL.get(re.sub(r"[\W_]", "", label).lower())


def parse_label_map(rules: Iterable[str]) -> dict[str, str | None]:
    """Map each old label to its new name, or to None where it is to be dropped."""
    mapping: dict[str, str | None] = {}
    for rule in rules:
        old, equals, new = (part.strip() for part in rule.partition("="))
        if not old or not equals or "=" in new:
            raise OrthnerError(
                f"--map {rule!r} is not a rule. Write OLD=NEW to rename a label, or OLD= to "
                "drop it, with a space between rules and after any file names."
            )
        if mapping.setdefault(old, new or None) != (new or None):
            raise OrthnerError(f"--map has two rules for {old!r}. Keep one.")
    return mapping


def check_label_map(mapping: LabelMap, labels: Iterable[str]) -> None:
    """Refuse a rule for a label that is not among `labels`: it is probably misspelt."""
    known = sorted(set(labels))
    if unknown := [old for old in mapping if old not in known]:
        remedy = f"Choose from {', '.join(map(repr, known))}" if known else "Leave the rule out"
        raise OrthnerError(f"--map names the label {unknown[0]!r}, which is not used. {remedy}.")


def labels_of(documents: Iterable[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities}


def relabel(documents: Iterable[Document], mapping: LabelMap) -> list[Document]:
    """Apply all rules at once, so `A=B B=A` swaps. Mentions that become the same are merged."""
    return [replace(document, entities=_relabelled(document, mapping)) for document in documents]


def _relabelled(document: Document, mapping: LabelMap) -> tuple[Entity, ...]:
    kept: dict[tuple[int, int, str], Entity] = {}
    for entity in document.entities:
        if (label := mapping.get(entity.label, entity.label)) is not None:
            key = (entity.start, entity.end, label)
            first = kept.get(key, entity)
            known = {concept.id for concept in first.concepts}
            more = tuple(concept for concept in entity.concepts if concept.id not in known)
            kept[key] = first._replace(label=label, concepts=first.concepts + more)
    return tuple(kept.values())
