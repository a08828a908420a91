import numpy as np
import pytest

from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.tables import text_rules
from keras_orthner.inference.text.words import (
    MAX_WORD_CHARACTERS,
    UNKNOWN,
    Vocabularies,
    WordLookup,
    word_forms,
)


@pytest.mark.parametrize(
    ("word", "form"),
    [("CrkII", "CccCC"), ("KAP-1", "CCCpn"), ("βΔ²", "cCn"), ("基", "c"), ("±", "p")],
)
def test_orthographic_forms(word, form):
    assert word_forms(Characters(numpy_ops, text_rules()), [word]).orth_word.tolist() == [form]


def ids_of(ops, vocabularies, *words):
    ids = WordLookup(Characters(ops, text_rules()), vocabularies)(ops.constant(words))
    return ids._make(np.array(part).tolist() for part in ids)


def test_ids(ops):
    ids = ids_of(ops, Vocabularies(("and", "gout"), ("o", "G"), ("Cccc",)), "Gout", "x" * 100)
    assert ids.word == [3, UNKNOWN]
    assert ids.orth_word == [2, UNKNOWN]
    assert ids.char[0][:5] == [3, 2, UNKNOWN, UNKNOWN, 0]
    assert ids.orth_char[0][:5] == [1, 2, 2, 2, 0]
    assert ids.char[1] == [UNKNOWN] * MAX_WORD_CHARACTERS


def test_empty_vocabularies_know_nothing(ops):
    ids = ids_of(ops, Vocabularies((), (), ()), "a")
    assert [ids.word[0], ids.orth_word[0], ids.char[0][0]] == [UNKNOWN] * 3
