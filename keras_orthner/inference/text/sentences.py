"""Groups tokens into sentences."""

from __future__ import annotations

from typing import NamedTuple

import tensorflow as tf

from keras_orthner.inference.text.tokens import Tokens, places, text_of
from keras_orthner.passages import PARAGRAPH_SEPARATOR

# A longer stretch with no sentence end is cut into pieces of this many tokens.
MAX_SENTENCE_TOKENS = 256
# A line that ends before this column was not wrapped: it is blank, a heading or a list's item.
SHORT_LINE = 30

_ABBREVIATION = (
    "[Ff]igs?|FIGS?|[Ee]qs?|[Rr]efs?|[Ss]uppl|[Vv]ol|Nos?|Tab|vs|cf|al|ca|approx|viz"
    "|St|Drs?|Prof|Mrs?|Ms|spp?|subsp|var"
)
# Names such as p53, mRNA and β-catenin open a sentence in lower case.
_OPENING_WORD = r"[\p{Lu}\p{Lt}\p{Greek}].*|\p{Ll}+[\p{Lu}\p{N}].*"
_STOPS, _CLOSERS, _OPENERS = ".!?", ")]\"'’”", "([\"'‘“"


class Sentences(NamedTuple):
    first: tf.Tensor  # [S], each one's first token
    length: tf.Tensor  # [S]


def split_sentences(tokens: Tokens) -> Sentences:
    """Every token is in exactly one sentence, and no sentence spans two texts."""
    count = tf.size(tokens.start)
    breaks = tf.concat([_after_line_breaks(tokens), _after_stops(tokens)], 0)
    first = places(tf.scatter_nd(breaks[:, None], tf.ones_like(breaks), [count + 1])[:-1] > 0)
    end = tf.concat([first, [count]], 0)[1:]
    first = tf.ragged.range(first, end, MAX_SENTENCE_TOKENS).flat_values
    return Sentences(first, tf.concat([first, [count]], 0)[1:] - first)


def _after_line_breaks(tokens: Tokens) -> tf.Tensor:
    at = places((tokens.codes == ord("\n")) | (tokens.codes == ord(PARAGRAPH_SEPARATOR)))
    previous = tf.concat([[0], at], 0)[:-1]
    column = at - previous - 1
    column -= tf.cast(tf.gather(tokens.codes, tf.maximum(at - 1, 0)) == ord("\r"), tf.int32)
    following = tf.searchsorted(tokens.start, at)
    # A passage may begin in the middle of a line, so its first line's length proves nothing.
    text_start = tf.gather(tokens.text_start, tf.maximum(text_of(tokens, previous + 1), 0))
    opens_passage = (tf.gather(tokens.codes, previous) != ord("\n")) & (previous >= text_start)
    initial = tf.gather(tf.concat([tf.gather(tokens.codes, tokens.start), [0]], 0), following)
    goes_on = opens_passage & (initial >= ord("a")) & (initial <= ord("z"))
    ends_sentence = (tf.gather(tokens.codes, at) != ord("\n")) | ((column < SHORT_LINE) & ~goes_on)
    return tf.gather(following, places(ends_sentence))


def _after_stops(tokens: Tokens) -> tf.Tensor:
    last = tf.size(tokens.start) - 1
    initials = tf.gather(tokens.codes, tokens.start)

    def read(values: tf.Tensor, token: tf.Tensor) -> tf.Tensor:
        return tf.gather(values, tf.minimum(tf.maximum(token, 0), last))

    def matches(token: tf.Tensor, pattern: str) -> tf.Tensor:
        word = tf.gather(tokens.words, read(tokens.word, token))
        return tf.strings.regex_full_match(word, pattern)

    def attached(token: tf.Tensor) -> tf.Tensor:
        return read(tokens.start, token) == read(tokens.end, token - 1)

    stop = places(_is_one_of(initials, _STOPS))
    following = stop + 1
    for _ in range(2):
        closes = _is_one_of(read(initials, following), _CLOSERS) & attached(following)
        following += tf.cast(closes, tf.int32)
    opens = _is_one_of(read(initials, following), _OPENERS) & attached(following + 1)
    # In text that someone else tokenised, "2 . 5" is a number.
    number = matches(following, r"\p{Nd}.*") & attached(stop)
    new_sentence = matches(following + tf.cast(opens, tf.int32), _OPENING_WORD) | number
    # A text's first stop must not take the previous text's last tokens for an abbreviation.
    text_first = tf.searchsorted(tokens.start, tokens.text_start)
    earlier = stop - tf.gather(text_first, tf.searchsorted(text_first, stop, side="right") - 1)
    dotted = (  # i.v., e.g., U.S.
        (earlier >= 3)
        & matches(stop - 1, r"\pL")
        & (read(initials, stop - 2) == ord("."))
        & matches(stop - 3, r"\pL")
    )
    abbreviated = dotted | ((earlier >= 1) & matches(stop - 1, _ABBREVIATION))
    abbreviated &= read(initials, stop) == ord(".")
    ends = new_sentence & ~attached(following) & ~abbreviated & (following <= last)
    return tf.gather(following, places(ends))


def _is_one_of(codes: tf.Tensor, characters: str) -> tf.Tensor:
    found = codes == ord(characters[0])
    for character in characters[1:]:
        found |= codes == ord(character)
    return found
