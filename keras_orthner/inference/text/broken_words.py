"""Mends words that a hyphen breaks at a line's end, as in text from a PDF."""

from __future__ import annotations

from collections.abc import Callable

from keras_orthner.inference.ops import Array, Ops, Spelling
from keras_orthner.inference.ranges import count_in, is_one_of, ranges
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.edges import CutCodes, cut_codes
from keras_orthner.inference.text.tables import LETTER, LOWER, SOFT_HYPHEN, UPPER
from keras_orthner.passages import PARAGRAPH_SEPARATOR

Knows = Callable[[Array], Array]  # whether a model's vocabulary has each of these strings

_NO_SYLLABLE = 5  # a known word of this many letters is hardly the end of an unknown one


def show_soft_hyphens(ops: Ops, codes: Array) -> Array:
    """At a line's end, a soft hyphen is a hyphen."""
    shown = (codes[:-1] == ord(SOFT_HYPHEN)) & is_one_of(codes[1:], "\r\n")
    return ops.where(ops.concat([shown, [False]]), ord("-"), codes)


def mend(characters: Characters, knows: Knows, cut: CutCodes) -> CutCodes:
    """`hyper-|tension` becomes one word. `cisplatin-|induced` keeps its hyphen, on one line."""
    ops, (codes, origin, start, end) = characters.ops, cut
    hyphen = _line_end_hyphens(ops, cut)

    def mended() -> CutCodes:
        at = ops.take(start, hyphen)
        gap, which = ranges(ops, at, ops.take(start, hyphen + 1) - at)
        joins = ops.take(_joins(characters, knows, cut, hyphen), which)
        size = ops.size(codes)
        unwrapped = ops.where(
            (count_in(ops, gap, size) > 0) & (codes == ord("\n")), ord(" "), codes
        )
        kept = ops.places(count_in(ops, ops.take(gap, ops.places(joins)), size) == 0)
        return cut_codes(characters, ops.take(unwrapped, kept), ops.take(origin, kept))

    return ops.cond(ops.size(hyphen) > 0, mended, lambda: CutCodes(codes, origin, start, end))


def _line_end_hyphens(ops: Ops, cut: CutCodes) -> Array:
    """The tokens that are hyphens, touch the one before, and have one line break after them."""
    codes, _, start, end = cut
    inner = start[1:-1]
    apart = start[2:] > end[1:-1]
    hyphen = ops.places((ops.take(codes, inner) == ord("-")) & (inner == end[:-2]) & apart) + 1
    after = ops.take(end, hyphen)
    at, gap = ranges(ops, after, ops.take(start, hyphen + 1) - after)
    between = ops.take(codes, at)
    breaks = ops.where(
        between == ord(PARAGRAPH_SEPARATOR), 2, ops.cast(between == ord("\n"), ops.INT)
    )
    return ops.take(hyphen, ops.places(ops.segment_sum(breaks, gap, ops.size(hyphen)) == 1))


def _joins(characters: Characters, knows: Knows, cut: CutCodes, hyphen: Array) -> Array:
    ops, (codes, _, start, end) = characters.ops, cut
    halves = ops.reshape(ops.concat([hyphen[:, None] - 1, hyphen[:, None] + 1], 1), [-1])
    first = ops.take(start, halves)
    lengths = ops.take(end, halves) - first
    letters = ops.take(codes, ranges(ops, first, lengths)[0])
    half_known = knows(ops.write(Spelling(letters, lengths)))
    whole_known = knows(ops.write(Spelling(letters, lengths[::2] + lengths[1::2])))
    two_words = half_known[1::2] & (half_known[::2] | (lengths[1::2] >= _NO_SYLLABLE))

    before, after = ops.take(codes, ops.take(start, hyphen) - 1), ops.take(codes, first[1::2])
    in_lower_case = characters.have(before, LETTER) & characters.have(after, LOWER)
    in_capitals = characters.have(before, UPPER) & characters.have(after, UPPER)
    lower_before = characters.have(before, LOWER)
    return ops.where(
        whole_known, in_lower_case | in_capitals, in_lower_case & lower_before & ~two_words
    )
