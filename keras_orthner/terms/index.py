"""Term lists as tries and arrays, which are quick to store, to load and to send to a worker."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from itertools import count, islice, pairwise
from typing import NamedTuple

import numpy as np
from marisa_trie import Trie

from keras_orthner.inference.ops import Array
from keras_orthner.terms.lists import Term
from keras_orthner.terms.openings import WORDS, build_filter, checksums, opening_hashes
from keras_orthner.terms.words import knows_none, words_of

FORMAT = 1  # raise it with any change to what is built here
_SHORT_LETTERS, _SYMBOL_LETTERS = 3, 6
_NAMES_AT_ONCE = 20_000
_NO_LETTERS = re.compile(r"[\W\d_]+")


class Index(NamedTuple):
    """All arrays. The rows of key `k` lie from `edges[k]` up to `edges[k + 1]`, as listed."""

    keys: Array  # a trie of the names, as in `Words.folded`
    words: Array  # a trie of their words
    openings: Array  # a filter of their first words
    longest_key: Array
    edges: Array
    spelling: Array  # each row's: a checksum of its words as written
    keeps_case: Array  # each row's
    label: Array  # each row's, a place in `labels`
    concept: Array  # each row's, a place in `concepts`, or -1
    labels: Array
    concepts: Array  # a trie of each id with a tab and its first name
    digest: Array  # of the rows, however they were saved


def keeps_case(name: str) -> bool:
    """Whether it is short, as `cat` and `p53` are, or a symbol, as `CLOCK` and `Brca1` are."""
    if " " in name:
        return False
    letters = _NO_LETTERS.sub("", name)
    if len(letters) <= _SHORT_LETTERS:
        return True
    capitals = letters if any(map(str.isdigit, name)) else letters[1:]
    return len(letters) <= _SYMBOL_LETTERS and capitals != capitals.lower()


def build_index(terms: Iterable[Term]) -> Index:
    labels: dict[str, int] = defaultdict(count().__next__)
    concepts: dict[str, str] = {}
    keys: list[str] = []
    words: set[str] = set()
    row_concepts: list[str] = []
    row_labels, cased = array("i"), array("b")
    openings, spellings, digest = [], [], sha256()
    rest = iter(terms)
    while some := list(islice(rest, _NAMES_AT_ONCE)):
        digest.update("".join(["\t".join(term) + "\n" for term in some]).encode())
        names = [name for name, _, _ in some]
        cut = words_of(names, knows_none)
        tokens, (folded, at) = cut.tokens, cut.folded()
        edges = np.append(tokens.start.searchsorted(tokens.text_start), len(tokens.start))
        keys += [folded[start:end] for start, end in pairwise(at[edges].tolist())]
        words.update(key[:-1] for key in cut.keys)
        hashes = np.array(opening_hashes(cut))
        openings.append(hashes[np.diff(edges).clip(max=WORDS) - 1, edges[:-1]])
        written = tokens.words[tokens.word].tolist()
        spellings.append(checksums(" ".join(written[a:b]) for a, b in pairwise(edges.tolist())))
        cased.extend(map(keeps_case, names))
        row_labels.extend(labels[label] for _, label, _ in some)
        row_concepts += [id and concepts.setdefault(id, f"{id}\t{name}") for name, _, id in some]

    key_trie, concept_trie = Trie(keys, num_tries=1), Trie(concepts.values())
    key = np.fromiter(map(key_trie.key_id, keys), np.int32)
    order = key.argsort(kind="stable")
    numbers = {"": -1, **dict(concept_trie.iteritems())}
    return Index(
        keys=_bytes_of(key_trie),
        words=_bytes_of(Trie(words)),
        openings=build_filter(np.concatenate(openings)),
        longest_key=np.array(max(map(len, keys))),
        edges=np.append(0, np.bincount(key).cumsum()).astype(np.int32),
        spelling=np.concatenate(spellings)[order],
        keeps_case=np.array(cased, bool)[order],
        label=np.array(row_labels, np.min_scalar_type(len(labels)))[order],
        concept=np.fromiter(map(numbers.__getitem__, row_concepts), np.int32)[order],
        labels=np.array(list(labels)),
        concepts=_bytes_of(concept_trie),
        digest=np.array(f"sha256:{digest.hexdigest()}"),
    )


def open_trie(stored: Array) -> Trie:
    return Trie().frombytes(stored.tobytes())


def _bytes_of(trie: Trie) -> Array:
    return np.frombuffer(trie.tobytes(), np.uint8)
