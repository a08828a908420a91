"""The shipped model on everyday names in short sentences: model-written, and never trained on."""

from itertools import product

import pytest

from keras_orthner import Tagger

SENTENCES = (
    "He missed school because of {}.",
    "We talked about her {} today.",
    "My neighbour had {} last winter.",
    "The nurse asked about {}.",
    "Rest helped his {}.",
    "They worry about {} a lot.",
)
DISEASES = (
    "acne asthma chickenpox cholera colic croup eczema flu hives lupus malaria measles migraine "
    "mumps polio psoriasis rabies rickets scabies sciatica shingles tetanus tinnitus vertigo"
)
OTHER_WORDS = (
    "bills breakfast chess coursework debt exams football gardening golf holidays homework "
    "housing insurance knitting laundry luggage money parking rent snow tennis traffic travel work"
)


@pytest.fixture(scope="module")
def tagger():
    with Tagger.load() as tagger:
        yield tagger


def share_called_disease(tagger, words):
    pairs = list(product(SENTENCES, words.split()))
    found = tagger.tag([sentence.format(word) for sentence, word in pairs], labels=["Disease"])
    hits = [w in [e.text for e in d.entities] for (_, w), d in zip(pairs, found, strict=True)]
    return sum(hits) / len(hits)


def test_everyday_diseases_are_found(tagger):
    assert share_called_disease(tagger, DISEASES) > 0.85


def test_other_words_in_their_place_are_not(tagger):
    assert share_called_disease(tagger, OTHER_WORDS) < 0.15
