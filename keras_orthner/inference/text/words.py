"""Turns words into the model's four kinds of id."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import tensorflow as tf

from keras_orthner.inference.text.characters import ORTH_ALPHABET, orth_ids

PADDING, UNKNOWN, FIRST_ID = 0, 1, 2
# The network reads no more of a word, so that one huge token cannot widen its batch.
MAX_WORD_CHARACTERS = 24

# Typesetting that should not change a word's meaning. Offsets are taken before this.
_FOLDS = (
    ("[‐‑‒–—―−]", "-"),
    ("[‘’′]", "'"),
    ("[“”]", '"'),
    ("µ", "μ"),
    ("ﬁ", "fi"),
    ("ﬂ", "fl"),
    ("ﬀ", "ff"),
    (r"(.)\x{AD}+", r"\1"),
)


@dataclass(frozen=True)
class Vocabularies:
    """What a model knows. An entry's id is its place plus FIRST_ID."""

    words: tuple[str, ...]  # folded and in lower case
    characters: tuple[str, ...]
    orth_words: tuple[str, ...]


class WordForms(NamedTuple):
    """W words, as they are looked up."""

    key: tf.Tensor  # [W]
    codes: tf.RaggedTensor  # [W, characters]
    orth_ids: tf.RaggedTensor  # [W, characters]
    orth_word: tf.Tensor  # [W], such as "CCCn"


class WordIds(NamedTuple):
    """The model's inputs for W words."""

    word: tf.Tensor  # [W]
    char: tf.Tensor  # [W, C], padded on the right
    orth_word: tf.Tensor  # [W]
    orth_char: tf.Tensor  # [W, C]


def word_keys(words: tf.Tensor) -> tf.Tensor:
    """The form under which word vectors are stored."""
    return tf.strings.lower(_fold(words), encoding="utf-8")


def word_forms(words: tf.Tensor) -> WordForms:
    folded = _fold(words)
    read = tf.strings.substr(folded, 0, MAX_WORD_CHARACTERS, unit="UTF8_CHAR")
    splits, flat = tf.raw_ops.UnicodeDecode(input=read, input_encoding="UTF-8")
    codes = tf.RaggedTensor.from_row_splits(flat, splits, validate=False)
    classes = orth_ids(flat)
    orth_word = tf.raw_ops.UnicodeEncode(
        input_values=tf.gather([0, *map(ord, ORTH_ALPHABET)], classes),
        input_splits=splits,
        output_encoding="UTF-8",
    )
    key = tf.strings.lower(folded, encoding="utf-8")
    return WordForms(key, codes, codes.with_values(classes), orth_word)


def _fold(words: tf.Tensor) -> tf.Tensor:
    # Only words beyond ASCII can change, and they are few.
    at = tf.where(tf.strings.length(words) != tf.strings.length(words, unit="UTF8_CHAR"))
    changed = tf.gather_nd(words, at)
    for pattern, replacement in _FOLDS:
        changed = tf.strings.regex_replace(changed, pattern, replacement)
    own = tf.range(tf.size(words))
    return tf.dynamic_stitch([own, tf.cast(at[:, 0], tf.int32)], [words, changed])


class WordLookup(tf.Module):
    """A model's vocabularies as lookup tables, which never grow."""

    def __init__(self, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.words = _table(vocabularies.words, tf.string)
        self.characters = _table([ord(c) for c in vocabularies.characters], tf.int32)
        self.orth_words = _table(vocabularies.orth_words, tf.string)

    def __call__(self, words: tf.Tensor) -> WordIds:
        forms = word_forms(words)
        shape = [tf.size(words), MAX_WORD_CHARACTERS]
        characters = forms.codes.with_values(self.characters.lookup(forms.codes.values))
        return WordIds(
            word=self.words.lookup(forms.key),
            char=characters.to_tensor(PADDING, shape=shape),
            orth_word=self.orth_words.lookup(forms.orth_word),
            orth_char=forms.orth_ids.to_tensor(PADDING, shape=shape),
        )


def _table(entries: Sequence[str] | Sequence[int], dtype: tf.DType) -> tf.lookup.StaticHashTable:
    # TensorFlow refuses an empty table.
    keys = tf.constant(entries, dtype) if entries else tf.zeros([1], dtype)
    ids = tf.range(FIRST_ID, FIRST_ID + len(entries)) if entries else tf.constant([UNKNOWN])
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, ids), UNKNOWN)
