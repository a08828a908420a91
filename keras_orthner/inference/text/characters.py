"""Looks code points up in a model's character tables."""

from __future__ import annotations

from keras_orthner.inference.ops import Array, Ops, Spelling
from keras_orthner.inference.ranges import count_in, ranges, starts_of
from keras_orthner.inference.text.tables import LAST_CODE, LONGEST_REPLACEMENT, TextRules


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
        return self._replaced(codes, self._rows("plain", codes))

    def plain(self, words: Spelling) -> Spelling:
        return self._replaced_in_words("plain", words)

    def lower(self, words: Spelling) -> Spelling:
        return self._replaced_in_words("lower", words)

    def _look_up(self, table: str, codes: Array) -> Array:
        return self.ops.take(self._tables[table], self.ops.minimum(codes, LAST_CODE))

    def _rows(self, table: str, codes: Array) -> Array:
        return self.ops.cast(self._look_up(table, codes), self.ops.INT)

    def _replaced(self, codes: Array, row: Array) -> tuple[Array, Array]:
        ops = self.ops
        lengths = ops.take(self._tables["replacement_lengths"], row)
        at, source = ranges(ops, row * LONGEST_REPLACEMENT, lengths)
        replacement = ops.take(self._tables["replacements"], at)
        return ops.where(at > 0, replacement, ops.take(codes, source)), source

    def _replaced_in_words(self, table: str, words: Spelling) -> Spelling:
        """A word's first character is never dropped, so no word becomes empty."""
        ops, word = self.ops, self.ops.repeat_index(words.lengths)
        row = self._rows(table, words.codes)
        opens = ops.take(starts_of(ops, words.lengths), word) == ops.arange(ops.size(word))
        dropped = ops.take(self._tables["replacement_lengths"], row) == 0
        codes, source = self._replaced(words.codes, ops.where(opens & dropped, 0, row))
        return Spelling(codes, count_in(ops, ops.take(word, source), ops.size(words.lengths)))
