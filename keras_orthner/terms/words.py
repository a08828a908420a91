"""Names and texts as the same words, by the tagger's own text rules."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from keras_orthner.inference.ops import Array, numpy_ops
from keras_orthner.inference.text.broken_words import Knows
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.cutting import tokenize_strings
from keras_orthner.inference.text.tokens import Tokens
from keras_orthner.inference.text.words import word_keys
from keras_orthner.stored.model import pretrained_rules


class Words(NamedTuple):
    """The N tokens of some texts, and their W distinct words."""

    tokens: Tokens
    keys: Array  # [W], each in lower case and with a space after it

    def folded(self) -> tuple[str, Array]:
        """The tokens' keys end to end, and the N + 1 edges between them."""
        lengths = np.fromiter(map(len, self.keys), int, len(self.keys))[self.tokens.word]
        return "".join(self.keys[self.tokens.word].tolist()), np.append(0, lengths.cumsum())


@cache
def characters() -> Characters:
    """The same tables with every model and every Python, so a list always finds the same."""
    return Characters(numpy_ops, pretrained_rules())


def words_of(texts: Sequence[str], knows: Knows) -> Words:
    return keyed(tokenize_strings(characters(), knows, texts))


def keyed(tokens: Tokens) -> Words:
    return Words(tokens, word_keys(characters(), tokens.words) + " ")


def knows_none(words: Array) -> Array:
    return np.zeros(len(words), bool)
