import pytest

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
def test_orthographic_forms(tf, word, form):
    assert word_forms(tf.constant([word])).orth_word.numpy().tolist() == [form.encode()]


def test_ids(tf):
    lookup = WordLookup(Vocabularies(("and", "gout"), ("G", "o"), ("Cccc",)))
    ids = lookup(tf.constant(["Gout", "x" * 100]))
    assert ids.word.numpy().tolist() == [3, UNKNOWN]
    assert ids.orth_word.numpy().tolist() == [2, UNKNOWN]
    assert ids.char[0, :5].numpy().tolist() == [2, 3, UNKNOWN, UNKNOWN, 0]
    assert ids.orth_char[0, :5].numpy().tolist() == [1, 2, 2, 2, 0]
    assert ids.char[1].numpy().tolist() == [UNKNOWN] * MAX_WORD_CHARACTERS


def test_empty_vocabularies_know_nothing(tf):
    ids = WordLookup(Vocabularies((), (), ()))(tf.constant(["a"]))
    assert [int(ids.word[0]), int(ids.orth_word[0]), int(ids.char[0, 0])] == [UNKNOWN] * 3
