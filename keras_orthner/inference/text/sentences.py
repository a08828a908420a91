"""Groups tokens into sentences."""

from __future__ import annotations

from typing import NamedTuple

from keras_orthner.inference.ops import Array, Ops
from keras_orthner.inference.ranges import containing, count_in, is_one_of, pick, ranges
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.tables import DIGIT, LETTER, LOWER, NUMBER, OPENING, UPPER
from keras_orthner.inference.text.tokens import Tokens
from keras_orthner.passages import PARAGRAPH_SEPARATOR

# A longer stretch with no sentence end is cut into pieces of this many tokens.
MAX_SENTENCE_TOKENS = 256
# A line that ends before this column was not wrapped: it is blank, a heading or a list's item.
SHORT_LINE = 30

_ABBREVIATIONS = frozenset(
    "Fig fig Figs figs FIG FIGS Eq eq Eqs eqs Ref ref Refs refs Suppl suppl Vol vol No Nos Tab "  # noqa: SIM905
    "vs cf al ca approx viz St Dr Drs Prof Mr Mrs Ms sp spp subsp var".split()
)
_STOPS, _CLOSERS, _OPENERS = ".!?", ")]\"'’”", "([\"'‘“"


class Sentences(NamedTuple):
    first: Array  # [S], each one's first token
    length: Array  # [S]


def split_sentences(characters: Characters, tokens: Tokens) -> Sentences:
    """Every token is in exactly one sentence, and no sentence spans two texts."""
    ops = characters.ops
    count = ops.size(tokens.start)
    breaks = ops.concat([_after_line_breaks(ops, tokens), _after_stops(characters, tokens)])
    first = ops.places(count_in(ops, breaks, count + 1)[:-1] > 0)
    length = ops.concat([first, [count]])[1:] - first
    piece, stretch = ranges(ops, 0, (length + MAX_SENTENCE_TOKENS - 1) // MAX_SENTENCE_TOKENS)
    first = ops.take(first, stretch) + piece * MAX_SENTENCE_TOKENS
    return Sentences(first, ops.concat([first, [count]])[1:] - first)


def _after_line_breaks(ops: Ops, tokens: Tokens) -> Array:
    codes = tokens.codes
    at = ops.places(is_one_of(codes, "\n" + PARAGRAPH_SEPARATOR))
    previous = ops.concat([[0], at])[:-1]
    carriage_return = ops.take(codes, ops.maximum(at - 1, 0)) == ord("\r")
    column = at - previous - 1 - ops.cast(carriage_return, ops.INT)
    following = ops.searchsorted(tokens.start, at)
    # A passage may begin in the middle of a line, so its first line's length proves nothing.
    text = ops.maximum(containing(ops, tokens.text_start, previous + 1), 0)
    opens_passage = ops.take(codes, previous) != ord("\n")
    opens_passage &= previous >= ops.take(tokens.text_start, text)
    initial = ops.take(codes, pick(ops, tokens.start, following, 0))
    goes_on = opens_passage & (initial >= ord("a")) & (initial <= ord("z"))
    ends_sentence = (ops.take(codes, at) != ord("\n")) | ((column < SHORT_LINE) & ~goes_on)
    return ops.take(following, ops.places(ends_sentence))


def _after_stops(characters: Characters, tokens: Tokens) -> Array:
    ops = characters.ops
    last = ops.size(tokens.start) - 1
    initials, read = ops.take(tokens.codes, tokens.start), ops.take_nearest

    def attached(token: Array) -> Array:
        return read(tokens.start, token) == read(tokens.end, token - 1)

    def is_letter(token: Array) -> Array:
        alone = read(tokens.end, token) - read(tokens.start, token) == 1
        return alone & characters.have(read(initials, token), LETTER)

    stop = ops.places(is_one_of(initials, _STOPS))
    following = stop + 1
    for _ in range(2):
        closes = is_one_of(read(initials, following), _CLOSERS) & attached(following)
        following = following + ops.cast(closes, ops.INT)
    opens = is_one_of(read(initials, following), _OPENERS) & attached(following + 1)
    # In text that someone else tokenised, "2 . 5" is a number.
    number = characters.have(read(initials, following), DIGIT) & attached(stop)
    word = following + ops.cast(opens, ops.INT)
    edges = read(tokens.start, word), read(tokens.end, word)
    new_sentence = _may_open(characters, tokens.codes, *edges) | number
    # A text's first stop must not take the previous text's last tokens for an abbreviation.
    text_first = ops.searchsorted(tokens.start, tokens.text_start)
    earlier = stop - ops.take(text_first, containing(ops, text_first, stop))
    dotted = (  # i.v., e.g., U.S.
        (earlier >= 3)
        & is_letter(stop - 1)
        & (read(initials, stop - 2) == ord("."))
        & is_letter(stop - 3)
    )
    listed = ops.is_among(ops.take(tokens.words, read(tokens.word, stop - 1)), _ABBREVIATIONS)
    abbreviated = (dotted | ((earlier >= 1) & listed)) & (read(initials, stop) == ord("."))
    ends = new_sentence & ~attached(following) & ~abbreviated & (following <= last)
    return ops.take(following, ops.places(ends))


def _may_open(characters: Characters, codes: Array, start: Array, end: Array) -> Array:
    """Names such as p53, mRNA and β-catenin open a sentence in lower case."""
    ops = characters.ops
    at, word = ranges(ops, start, end - start)
    other = ops.where(characters.have(ops.take(codes, at), LOWER), ops.take(end, word), at)
    turn = ops.segment_min(other, word, ops.size(start))
    mixed = (turn > start) & (turn < end) & characters.have(ops.take(codes, turn), UPPER | NUMBER)
    return mixed | characters.have(ops.take(codes, start), OPENING)
