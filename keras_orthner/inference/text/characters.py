"""Looks code points up in a model's character tables."""

from __future__ import annotations

from keras_orthner.inference.ops import Array, Ops, Spelling
from keras_orthner.inference.ranges import containing, ranges, starts_of
from keras_orthner.inference.text.tables import LONGEST_REPLACEMENT, TextRules


class Characters:
    def __init__(self, ops: Ops, rules: TextRules) -> None:
        self.ops, self.version = ops, rules.version
        self._tables = {name: ops.constant(table) for name, table in rules.tables.items()}

    def kinds(self, codes: Array) -> Array:
        return self._look_up("kinds", codes)

    def have(self, codes: Array, classes: int) -> Array:
        """Whether each is of one of the classes."""
        return (self._look_up("classes", codes) & classes) != 0

    def orth_ids(self, codes: Array) -> Array:
        return self.ops.cast(self._look_up("orth", codes), self.ops.INT)

    def plain_text(self, codes: Array) -> tuple[Array, Array]:
        """The codes without typesetting, and the place that each came from."""
        return self._replaced(codes, *self._changes("plain", codes))

    def plain(self, words: Spelling) -> Spelling:
        return self._replaced_in_words("plain", words)

    def lower(self, words: Spelling) -> Spelling:
        return self._replaced_in_words("lower", words)

    def _look_up(self, table: str, codes: Array) -> Array:
        return self.ops.take_nearest(self._tables[table], codes)

    def _changes(self, table: str, codes: Array) -> tuple[Array, Array]:
        """The few places that the table changes, and their rows of the replacements."""
        ops, row = self.ops, self._look_up(table, codes)
        at = ops.places(row > 0)
        return at, ops.cast(ops.take(row, at), ops.INT)

    def _replaced(self, codes: Array, at: Array, row: Array) -> tuple[Array, Array]:
        """With those rows of the replacements at those places, and where each code came from."""
        ops, count = self.ops, self.ops.size(codes)
        lengths = ops.take(self._tables["replacement_lengths"], row)
        letter, which = ranges(ops, row * LONGEST_REPLACEMENT, lengths)
        letters = ops.take(self._tables["replacements"], letter)

        def moved() -> tuple[Array, Array]:
            source = ops.repeat_index(ops.put(ops.full([count], 1), at, lengths))
            to = ops.take(ops.searchsorted(source, at), which) + letter % LONGEST_REPLACEMENT
            return ops.put(ops.take(codes, source), to, letters), source

        return ops.cond(
            ops.reduce_all(lengths == 1),
            lambda: (ops.put(codes, at, letters), ops.arange(count)),
            moved,
        )

    def _replaced_in_words(self, table: str, words: Spelling) -> Spelling:
        """A word's first character is never dropped, so no word becomes empty."""
        ops, starts = self.ops, starts_of(self.ops, words.lengths)
        at, row = self._changes(table, words.codes)
        opens = ops.take(starts, containing(ops, starts, at)) == at
        dropped = ops.take(self._tables["replacement_lengths"], row) == 0
        kept = ops.places(~(opens & dropped))
        codes, source = self._replaced(words.codes, ops.take(at, kept), ops.take(row, kept))
        edges = ops.searchsorted(source, ops.concat([starts, [ops.size(words.codes)]]))
        return Spelling(codes, edges[1:] - edges[:-1])
