"""One label's names, from its vocabulary and from the corpora, as arrays.

A row is one name of one concept, and rows are sorted by key. Concepts are sorted by group:
a gene's group is its orthologues, and any other concept is alone in its group.
An entry is a bag of words that the search can find.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from keras_orthner.linking.arrays import Arrays, edges_of, largest, pack_strings
from keras_orthner.linking.learnt import JOINER, Counts, Known
from keras_orthner.linking.meanings import group_meanings
from keras_orthner.linking.names import checksums, folded, hashed, key_of, words_of
from keras_orthner.linking.search import index_entries
from keras_orthner.linking.tables import Row

FORMAT = 2
LEARNT, RELATED, ALIAS, SYNONYM, PREFERRED = range(5)
_KINDS = {
    "preferred": PREFERRED,
    "symbol": PREFERRED,
    "entry_term": ALIAS,
    "alias": ALIAS,
    "acronym": ALIAS,
    "related": RELATED,
}
# MAIN is a MeSH descriptor, a human gene or a species. UNLISTED is not in the vocabulary.
OTHER, MAIN, OMIM, SEVERAL, UNLISTED = range(5)
HUMAN = 9606
_LONGEST_SEARCHED_CHEMICAL = 40
_SEARCH_DEPTHS = {"Disease": 64, "Chemical": 200, "Gene": 32}


def build_index(
    label: str, vocabulary: Iterable[Row], counts: Counts, successors: Mapping[str, str]
) -> dict[str, np.ndarray]:
    concepts: dict[str, Known] = {}
    ids, names, kinds = [], [], []
    for id, name, kind, detail in vocabulary:
        if id not in concepts:
            concepts[id] = Known(name, detail)
        ids.append(id)
        names.append(name)
        kinds.append(_KINDS.get(kind, SYNONYM))
    moved = _moved(concepts, zip(ids, names, strict=True), counts.concepts, successors)
    unlisted = set(counts.concepts).difference(concepts, moved)
    for id, known in counts.concepts.items():
        if id in unlisted:
            concepts[id] = known._replace(family=id)
        elif id in concepts and known.family:
            concepts[id] = concepts[id]._replace(family=known.family)
    for usage in counts.usages:
        parts = sorted({moved.get(part, part) for part in usage.id.split(JOINER)})
        ids.append(JOINER.join(parts))
        names.append(usage.name)
        kinds.append(LEARNT)
        if ids[-1] not in concepts:
            concepts[ids[-1]] = _several([concepts[part] for part in parts])

    families = {
        id: _family(known) or id if label == "Gene" else id for id, known in concepts.items()
    }
    ordered = sorted(concepts, key=families.__getitem__)
    index = _concept_arrays(ordered, concepts, families, unlisted)
    numbers = {id: number for number, id in enumerate(ordered)}
    concept = np.array([numbers[id] for id in ids], np.int32)
    rows, texts = _row_arrays(label, index, names, concept, np.array(kinds, np.uint8))
    index |= rows
    current = {**counts.successors, **successors}
    current = {old: moved.get(new, new) for old, new in current.items()} | moved
    current = {old: new for old, new in current.items() if new in concepts and old not in concepts}
    index |= pack_strings("retired", current) | pack_strings("successor", current.values())
    gold, silver = np.array([usage[2:] for usage in counts.usages], np.int32).reshape(-1, 2).T
    index |= count_arrays(index, gold, silver)
    fame = np.add(index["group_class"] == MAIN, index["group_silver"] > 0, dtype=int)
    index |= index_entries(texts, fame[index["entry_group"]], _SEARCH_DEPTHS.get(label, 0))
    if counts.vectors:
        index |= _meaning_arrays(index, texts, counts.vectors)
    return index


def index_alone(label: str, counts: Counts) -> dict[str, np.ndarray]:
    """With no vocabulary, the learnt concepts' preferred names stand in for it."""
    rows = (Row(id, name, "preferred", detail) for id, (name, detail, _) in counts.concepts.items())
    return build_index(label, rows, counts, {})


def count_arrays(index: Arrays, gold: np.ndarray, silver: np.ndarray) -> dict[str, np.ndarray]:
    """All that depends on the usages' counts. Training swaps these to hold documents out."""
    rows = index["usage_row"]
    concept, entry = index["row_concept"][rows], index["row_entry"][rows]
    arrays = {}
    for source, counts in (("gold", gold), ("silver", silver)):
        for part, owners, size in (
            ("row", rows, len(index["row_key"])),
            ("concept", concept, len(index["concept_group"])),
            ("group", index["concept_group"][concept], len(index["group_class"])),
            ("entry", entry, len(index["entry_group"])),
        ):
            totals = np.bincount(owners[owners >= 0], counts[owners >= 0], size)
            arrays[f"{part}_{source}"] = np.minimum(totals, 2**16 - 1).astype(np.uint16)
    return arrays


def _meaning_arrays(index: Arrays, texts: list[str], vectors: Arrays) -> dict[str, np.ndarray]:
    """Names known only from gold documents have no say, as training could not hold them out."""
    entries = np.flatnonzero(index["entry_kind"] | index["entry_silver"])
    names, group = [texts[entry] for entry in entries.tolist()], index["entry_group"][entries]
    weight = 1 + np.log1p(index["entry_silver"][entries])
    meanings = group_meanings(vectors, names, group, weight, len(index["group_class"]))
    return {**vectors, "group_meaning": meanings}


def _moved(
    listed: Mapping[str, Known],
    names: Iterable[tuple[str, str]],
    learnt: Mapping[str, Known],
    successors: Mapping[str, str],
) -> dict[str, str]:
    """For learnt ids that the vocabulary has dropped, the one concept that now has the name."""
    gone = {id: known.name.lower() for id, known in learnt.items() if id not in listed}
    wanted, owners = set(gone.values()), defaultdict(set)
    for id, name in names:
        if name.lower() in wanted:
            owners[name.lower()].add(id)
    moved = {
        id: min(owners[name])
        for id, name in gone.items()
        if len(owners[name]) == 1 and id.startswith(("MESH:C", "NCBITaxon:"))
    }
    return moved | {id: successors[id] for id in gone if successors.get(id) in listed}


def _several(parts: list[Known]) -> Known:
    family = JOINER.join(sorted(set(map(_family, parts))))
    name = "\t".join(part.name for part in parts)
    return Known(name, parts[0].detail, family if JOINER in family else family + JOINER)


def _family(gene: Known) -> str:
    return gene.family or gene.name.lower()


def _concept_arrays(
    ids: list[str], concepts: Mapping[str, Known], families: Mapping[str, str], unlisted: set[str]
) -> dict[str, np.ndarray]:
    def class_of(id: str) -> int:
        if JOINER in id:
            return SEVERAL
        if id in unlisted:
            return UNLISTED
        if id.startswith("MESH:D") or concepts[id].detail in ("species", f"NCBITaxon:{HUMAN}"):
            return MAIN
        return OMIM if id.startswith("OMIM:") else OTHER

    numbers: dict[str, int] = {}
    group = np.array([numbers.setdefault(families[id], len(numbers)) for id in ids], np.int32)
    taxa = (concepts[id].detail.partition(":")[2] for id in ids)
    classes = np.array(list(map(class_of, ids)))
    group_class = largest(group, classes, len(numbers)).astype(np.uint8)
    group_class[group[classes == MAIN]] = MAIN
    return {
        **pack_strings("concept_id", ids),
        **pack_strings("concept_name", (concepts[id].name for id in ids)),
        "concept_spelling": checksums(concepts[id].name for id in ids),
        "concept_taxon": np.array([int(t) if t.isdecimal() else 0 for t in taxa], np.int32),
        "concept_group": group,
        "group_edges": edges_of(np.bincount(group)),
        "group_class": group_class,
    }


def _row_arrays(
    label: str, index: Arrays, names: list[str], concept: np.ndarray, kind: np.ndarray
) -> tuple[dict[str, np.ndarray], list[str]]:
    """With the text of each entry."""
    group = index["concept_group"][concept]
    searched = np.full(len(names), label == "Disease")
    if label == "Chemical":  # obscure compounds with long names that look alike are different
        searched[:] = [len(n) <= _LONGEST_SEARCHED_CHEMICAL and "protein, " not in n for n in names]
        searched |= index["group_class"][group] == MAIN
    elif label == "Gene":  # symbols that look alike are different genes
        searched = (index["concept_taxon"][concept] == HUMAN) | (kind == LEARNT)
        searched &= np.array([" " in name for name in names], bool)
    keys, entry = [], []
    entries: dict[tuple[str, int], int] = {}
    texts: list[str] = []
    for name, its_group, is_searched in zip(names, group.tolist(), searched.tolist(), strict=True):
        words = words_of(name)
        keys.append(key_of(words))
        if is_searched and words:
            entry.append(entries.setdefault((" ".join(sorted(words)), its_group), len(entries)))
            if len(texts) < len(entries):
                texts.append(" ".join(words))
        else:
            entry.append(-1)
    key, row_entry = hashed(keys), np.array(entry, np.int32)
    order = np.argsort(key, kind="stable")
    found = row_entry >= 0
    arrays = {
        "row_key": key[order],
        "row_spelling": checksums(names)[order],
        "row_folded": checksums(map(folded, names))[order],
        "row_concept": concept[order],
        "row_kind": kind[order],
        "row_entry": row_entry[order],
        "usage_row": np.argsort(order)[kind == LEARNT].astype(np.int32),
        "group_names": np.bincount(group, kind != LEARNT, len(index["group_class"])).astype(
            np.float32
        ),
        "entry_group": np.array([its_group for _, its_group in entries], np.int32),
        "entry_kind": largest(row_entry[found], kind[found], len(entries)).astype(np.uint8),
    }
    return arrays, texts
