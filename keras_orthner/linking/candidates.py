"""The first step: the concepts that a name could mean, and the evidence in the name alone."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cpdist

from keras_orthner.linking.arrays import (
    Arrays,
    best_first,
    largest,
    places_in_runs,
    spread,
    unpack_strings,
)
from keras_orthner.linking.index import (
    ALIAS,
    HUMAN,
    LEARNT,
    MAIN,
    OMIM,
    PREFERRED,
    RELATED,
    SEVERAL,
    SYNONYM,
    UNLISTED,
)
from keras_orthner.linking.meanings import closeness
from keras_orthner.linking.names import checksums, folded, hashed, key_of, words_of
from keras_orthner.linking.ranker import Choices, choices_of
from keras_orthner.linking.search import Matches, search
from keras_orthner.linking.terms import Terms

_GROUPS_FROM_A_SEARCH = 12
_LIKENESSES = 19  # the features that `_alike` gives
_PRIORS = ("gold", "silver", "names")
# What can be cut from a name that is not known as it stands, in the order to try.
_TRIMMINGS = {
    label: [re.compile(pattern) for pattern in patterns]
    for label, patterns in {
        "Gene": (
            r"(?i)\b(?:proteins?|genes?|mrna|human|mouse|murine|rat|phospho|subunit)\b|\(.*\)|\+",
            r"^(?:p-|[hmrp]|rh|pro-?|sh|si)(?=[A-Z])|^[Pp]ro-?",
        ),
        "Chemical": (
            r"(?i)^\W*(?:[dl]l?|[rs]|\d+[a-z]?)[\])]*-|^\([-+/ ]+\)-|^[\[(]\d+\w?[\])]",
            r"(?<=\d),(?=\d{3}\b)",
        ),
        "Species": (r"(?<=\s)(\S+)$", r"(?<=\s)(\S+)\s*$"),
        "CellLine": (r"(?i)\b(?:cells?|lines?)\b",),
    }.items()
}


class _Pairs:
    """The distinct pairs of a name and a group, for adding up the evidence for each."""

    def __init__(self, name: np.ndarray, group: np.ndarray) -> None:
        pairs, self.of = np.unique(name << 32 | group, return_inverse=True)
        self.name, self.group, self.size = pairs >> 32, pairs & 0xFFFFFFFF, len(pairs)

    def of_name(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.name, values)[self.name]

    def best_of_name(self, values: np.ndarray) -> np.ndarray:
        return largest(self.name, values, self.name.max(initial=0) + 1)[self.name]


def find_candidates(label: str, index: Arrays, names: Sequence[str]) -> tuple[Choices, np.ndarray]:
    """Groups of the index for each name, and whether the name is known as a whole."""
    words = list(map(words_of, names))
    name, row, trimmed = _rows(label, index, names, words)
    trusted = (index["row_kind"][row] != LEARNT) | (index["row_gold"][row] > 0)
    known = np.bincount(name, trusted & ~trimmed, len(names)) > 0
    sought = [n for n in np.flatnonzero(~known).tolist() if _is_searched(label, names[n], words[n])]
    found_name, found_group, likeness = _alike(index, sought, words)

    group = index["concept_group"][index["row_concept"][row]]
    pairs = _Pairs(np.concatenate([name, found_name]), np.concatenate([group, found_group]))
    alike = np.zeros((len(likeness), pairs.size))
    alike[:, pairs.of[len(row) :]] = likeness
    shapes = [
        (len(its), len(text), text.isupper(), text.islower(), text[-1:] == "s", text[-1:].isdigit())
        for text, its in zip(names, words, strict=True)
    ]
    classes = index["group_class"][pairs.group]
    priors = [np.log1p(index[f"group_{x}"][pairs.group], dtype=float) for x in _PRIORS]
    choices = choices_of(
        pairs.name,
        pairs.group,
        *_row_features(index, names, pairs, name, row, trimmed),
        *alike,
        *(values - pairs.best_of_name(values) for values in (*alike[:4], *priors)),
        *priors,
        *(classes == each for each in (MAIN, OMIM, SEVERAL, UNLISTED)),
        *np.log1p(np.array(shapes, float))[pairs.name].T,
    )
    return choices, known


def _is_searched(label: str, name: str, words: Sequence[str]) -> bool:
    if label == "Gene":
        return len(name) > 8 and " " in name and bool(words)
    return label in ("Disease", "Chemical") and bool(words)


def _rows(
    label: str, index: Arrays, names: Sequence[str], words: Sequence[Sequence[str]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows with each name's key: the name's number, the row, and whether it took trimming."""

    def look_up(numbers: Sequence[int], keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        hashes, table = hashed(keys), index["row_key"]
        owner, row = spread(table.searchsorted(hashes), table.searchsorted(hashes, "right"))
        live = (index["row_kind"][row] | index["row_gold"][row] | index["row_silver"][row]) > 0
        live &= np.array(list(map(bool, keys)), bool)[owner]
        return np.array(numbers, np.int64)[owner[live]], row[live]

    found = [look_up(range(len(names)), list(map(key_of, words)))]
    left = dict(enumerate(names))
    for trimming in _TRIMMINGS.get(label, ()):
        done = set(found[-1][0].tolist())
        left = {number: text for number, text in left.items() if number not in done}
        shorter = {n: cut for n, text in left.items() if (cut := trimming.sub("", text)) != text}
        left |= {number: text.strip() for number, text in shorter.items()}
        found.append(look_up(list(shorter), [key_of(words_of(text)) for text in shorter.values()]))
    name, row = map(np.concatenate, zip(*found, strict=True))
    return name, row, np.arange(len(row)) >= len(found[0][1])


def _row_features(
    index: Arrays,
    names: Sequence[str],
    pairs: _Pairs,
    name: np.ndarray,
    row: np.ndarray,
    trimmed: np.ndarray,
) -> list[np.ndarray]:
    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(pairs.of[: len(row)], values, pairs.size)

    kind = index["row_kind"][row]
    listed = kind != LEARNT
    spelt = index["row_spelling"][row] == checksums(names)[name]
    nearly = index["row_folded"][row] == checksums(map(folded, names))[name]
    human = index["concept_taxon"][index["row_concept"][row]] == HUMAN
    flags = [kind == each for each in (PREFERRED, SYNONYM, ALIAS, RELATED)]
    flags += [listed & spelt, listed & nearly, listed & human, (kind == PREFERRED) & nearly]
    features = [total(flag) > 0 for flag in (*flags, trimmed, nearly)]
    in_vocabulary = total(listed)
    features += [np.log1p(in_vocabulary), np.log1p(pairs.of_name(in_vocabulary > 0))]
    features += [pairs.of_name(features[0]) > 0, pairs.of_name(features[7]) > 0]
    for source in ("gold", "silver"):
        counts = index[f"row_{source}"][row]
        for count in (total(counts), total(counts * spelt)):
            everyone = pairs.of_name(count)
            features += [np.log1p(count), np.log1p(everyone), count / (everyone + 0.5)]
    return features


def _alike(
    index: Arrays,
    sought: Sequence[int],
    words: Sequence[Sequence[str]],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Names' numbers, the groups with the most similar names, and features of the likeness."""
    if not sought or not len(index["term"]):
        return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((_LIKENESSES, 0))
    queries = [words[number] for number in sought]
    terms = Terms.of(queries)
    found = search(index, queries, terms)
    kind, gold, silver = (index[f"entry_{x}"][found.entry] for x in ("kind", "gold", "silver"))
    live = (kind | gold | silver) > 0
    found = Matches(*(column[live] for column in found))
    kind, gold, silver = kind[live], gold[live], silver[live]
    cosine = np.sqrt(found.of_query * found.of_entry)
    pairs = _Pairs(found.query, index["entry_group"][found.entry])
    order = best_first(pairs.of, cosine)
    best = order[places_in_runs(pairs.of[order]) == 0]
    kept = best_first(pairs.name, cosine[best])
    kept = kept[places_in_runs(pairs.name[kept]) < _GROUPS_FROM_A_SEARCH]
    best, query, group = best[kept], pairs.name[kept], pairs.group[kept]

    joined = [" ".join(query) for query in queries]
    ours = [joined[number] for number in query.tolist()]
    theirs = unpack_strings(index, "entry_text", found.entry[best])
    edits = cpdist(ours, theirs, scorer=Levenshtein.distance, score_cutoff=3)
    sources = (kind != LEARNT, gold > 0, kind == PREFERRED)
    features = [
        cosine[best],
        closeness(index, terms, query, group) if "vector" in index else np.zeros(len(best)),
        cpdist(ours, theirs, scorer=Indel.normalized_similarity),
        np.log1p(np.bincount(pairs.of, cosine**4 * (1 + np.log1p(gold + 0.3 * silver))))[kept],
        *(largest(pairs.of, cosine * source, pairs.size)[kept] for source in sources),
        largest(pairs.of, found.of_query * (found.of_entry > 0.99), pairs.size)[kept],
        largest(pairs.of, found.of_query, pairs.size)[kept],
        *(column[best] for column in found[2:4]),
        *(np.minimum(column[best], 2) for column in found[4:]),
        edits <= 1,
        edits <= 2,
        np.log1p(silver[best]),
        np.ones(len(best)),
    ]
    return np.array(sought)[query], group, np.array(features, float)
