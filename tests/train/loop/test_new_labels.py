import numpy as np

from export.contents import read_trained
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.text.words import FIRST_ID
from keras_orthner.inference.word_vectors import embed_words
from keras_orthner.stored import find_export
from train.environment import tagger_of
from train.loop.new_labels import _old_labels, _word_line


def test_an_old_labels_names_are_negatives_unless_the_new_label_shares_them():
    model = read_trained(find_export())
    table = [model.weights[f"word_{part}"] for part in ("embeddings", "fixed", "scale")]

    def ids(words):
        return np.array([FIRST_ID + model.vocabularies.words.index(w) for w in words.split()])

    def drugs_odds_lost(names):
        words = ids(f"{names} she had no before the trial")
        tags = (np.arange(len(words)) < len(names.split())).astype(int)
        drugs = embed_words(numpy_ops, ids("prednisone methotrexate tacrolimus"), *table)
        with tagger_of(model) as old:
            known = _old_labels(model, old, words)
        blind, told = (_word_line(model, words, tags, 0, k) for k in (0 * known, known))
        return (drugs @ (blind - told)[:-1] + (blind - told)[-1]).mean()

    assert drugs_odds_lost("surgery chemotherapy transplantation dialysis " * 10) > 1
    assert drugs_odds_lost("aspirin cisplatin metformin warfarin " * 10) < 0.3


def test_an_old_label_that_names_every_common_word_counts_too():
    model = read_trained(find_export())
    words = FIRST_ID + np.arange(100, 110)
    tags = (np.arange(10) < 2).astype(int)
    none = np.zeros(FIRST_ID + len(model.vocabularies.words), int)
    every = none + 1
    # The sentences' own words get another label, or the new one would share the first.
    every[words] = 2
    blind, told = (_word_line(model, words, tags, 0, known) for known in (none, every))
    assert told[-1] < blind[-1] - 1
