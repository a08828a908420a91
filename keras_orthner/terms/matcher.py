"""Finds the listed names in texts."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from marisa_trie import Trie

from keras_orthner.inference.ops import Array, numpy_ops
from keras_orthner.inference.ranges import containing
from keras_orthner.inference.text.cutting import _pretrained_words
from keras_orthner.inference.text.tokens import Tokens
from keras_orthner.inference.text.words import word_keys
from keras_orthner.passages import PARAGRAPH_SEPARATOR
from keras_orthner.terms.concept import ListedConcept
from keras_orthner.terms.index import Index, open_trie
from keras_orthner.terms.openings import may_open, opening_hashes
from keras_orthner.terms.overruling import Matches, Meanings
from keras_orthner.terms.words import Words, characters, keyed, knows_none, words_of

_SPELLINGS_REMEMBERED = 1 << 16


class _Found(NamedTuple):
    """Matches as arrays. Offsets count in the untouched texts, end to end."""

    start: Array
    end: Array
    meanings: Array

    def only(self, which: Array) -> _Found:
        return _Found(*(column[which] for column in self))


class Terms:
    """Threads may share it, and it is pickled whole. `digest` tells one content from another."""

    def __init__(self, index: Index) -> None:
        self._index, self._keys, self._words = index, open_trie(index.keys), open_trie(index.words)
        self.labels: tuple[str, ...] = tuple(index.labels.tolist())
        self.digest, self.has_ids = str(index.digest), bool((index.concept >= 0).any())
        meanings = partial(_meanings, index, self.labels, self._keys, open_trie(index.concepts))
        self._meanings = lru_cache(_SPELLINGS_REMEMBERED)(meanings)

    def __reduce__(self) -> tuple[Any, ...]:
        return Terms, (self._index,)

    def find(self, texts: Sequence[str], cut: Tokens | None = None) -> list[Matches]:
        """Each text's matches in order. Of those that overlap, the first wins, then the longest.

        `cut` are the texts' tokens, if a model has them. It mends words by another vocabulary.
        """
        words = keyed(cut) if cut and not _mended(cut, texts) else words_of(texts, self._knows)
        tokens = words.tokens
        breaks = tokens.origin[_breaks(tokens)]
        found = self._matches(words, breaks)
        if _mended(tokens, texts):
            both = zip(found, self._with_hyphens_kept(texts, tokens, breaks), strict=True)
            found = _Found(*map(np.concatenate, both))
        start, end, meanings = _without_overlaps(found)
        origin = tokens.text_origin[containing(numpy_ops, tokens.text_origin, start)]
        starts, ends, meant = (start - origin).tolist(), (end - origin).tolist(), meanings.tolist()
        edges = [*start.searchsorted(tokens.text_origin[: len(texts)]).tolist(), len(starts)]
        return [Matches(starts[a:b], ends[a:b], meant[a:b]) for a, b in pairwise(edges)]

    def _knows(self, words: Array) -> Array:
        keys, usual = word_keys(characters(), words), _pretrained_words()
        return np.array([key in usual or key in self._words for key in keys], bool)

    def _with_hyphens_kept(self, texts: Sequence[str], mended: Tokens, breaks: Array) -> _Found:
        """`non-|small` is mended to one word, and may still be part of a name with the hyphen."""
        # To the text rules, a carriage return is white space and no end of a line.
        unwrapped = words_of([text.replace("\n", "\r") for text in texts], knows_none)
        found = self._matches(unwrapped, breaks)
        whole = np.isin(found.start, mended.origin[mended.start])
        return found.only(whole & np.isin(found.end, mended.origin[mended.end]))

    def _matches(self, words: Words, breaks: Array) -> _Found:
        """The longest name at each token.

        A call to the trie at every token would cost too much. So it is asked once for each
        distinct word, and where several tokens may begin a name.
        """
        tokens, openings = words.tokens, self._index.openings
        of_one, *of_several = opening_hashes(words)
        alone = np.unique(tokens.word[may_open(openings, of_one)])
        spelt = zip(words.keys[alone].tolist(), tokens.words[alone].tolist(), strict=True)
        of_word = np.full(len(words.keys), None)
        of_word[alone] = np.fromiter(starmap(self._meanings, spelt), object, len(alone))
        meanings, last = of_word[tokens.word], np.arange(len(tokens.word))
        named = of_word.astype(bool)[tokens.word]

        firsts = np.unique(np.concatenate([may_open(openings, each) for each in of_several]))
        limits = tokens.origin[tokens.start].searchsorted(breaks)
        limits = limits[limits.searchsorted(firsts, "right")]
        folded, at = words.folded()
        stops = np.minimum(at[limits], at[firsts] + self._index.longest_key)
        for first, begin, stop in np.c_[firsts, at[firsts], stops].tolist():
            for key in reversed(self._keys.prefixes(folded[begin:stop])):
                after = first + key.count(" ")
                if its := self._meanings(key, " ".join(tokens.words[tokens.word[first:after]])):
                    meanings[first], last[first], named[first] = its, after - 1, True
                    break
        start, end = tokens.start[named], tokens.end[last[named]]
        return _Found(tokens.origin[start], tokens.origin[end], meanings[named])


def _mended(tokens: Tokens, texts: Sequence[str]) -> bool:
    """Whether a word was broken at a line's end."""
    return bool((tokens.codes == ord("\n")).sum() < sum(text.count("\n") for text in texts))


def _without_overlaps(found: _Found) -> _Found:
    found = found.only(np.lexsort((-found.end, found.start)))
    kept, done = [], 0
    for place, after in enumerate(found.start.searchsorted(found.end).tolist()):
        if place >= done:
            kept.append(place)
            done = after
    return found.only(kept)


def _breaks(tokens: Tokens) -> Array:
    """The places that no name spans: the ends of texts and passages, and blank lines."""
    lines = np.flatnonzero(tokens.codes == ord("\n"))
    blank = lines[1:][np.diff(tokens.start.searchsorted(lines)) == 0]
    return np.union1d(blank, np.flatnonzero(tokens.codes == ord(PARAGRAPH_SEPARATOR)))


def _meanings(
    index: Index, labels: Sequence[str], keys: Trie, concepts: Trie, key: str, written: str
) -> Meanings:
    """Of the rows with this key, those written as the text is; or else those whose case is free."""
    if (number := keys.get(key)) is None:
        return ()
    own = slice(*index.edges[number : number + 2].tolist())
    columns = (index.spelling, index.keeps_case, index.label, index.concept)
    rows = list(zip(*(column[own].tolist() for column in columns), strict=True))
    exact = zlib.crc32(written.encode())
    # A short name in lower case gains a capital where it opens a sentence.
    opening = written[:1].isupper() and written[1:].islower()
    lowered = zlib.crc32(written.lower().encode()) if opening else exact
    fitting = [row for row in rows if row[0] == exact] or [
        row for row in rows if not row[1] or row[0] == lowered
    ]
    ids: dict[int, dict[int, None]] = {}
    for _, _, label, concept in fitting:
        ids.setdefault(label, {}).update({concept: None} if concept >= 0 else {})
    return tuple(
        (labels[label], {"concepts": _first(concepts, list(its))}) for label, its in ids.items()
    )


def _first(concepts: Trie, numbers: list[int]) -> tuple[ListedConcept, ...]:
    """Of several ids for one name, the first, with its share as the score."""
    if not numbers:
        return ()
    id, name = concepts.restore_key(numbers[0]).split("\t")
    return (ListedConcept(id, name, round(1 / len(numbers), 3)),)
