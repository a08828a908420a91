"""Tiny real models with random weights, in which a leak or a mix-up cannot hide."""

import numpy as np

from keras_orthner.inference.text.words import FIRST_ID, Vocabularies
from keras_orthner.model.network import build_model, named_weights
from keras_orthner.settings import ModelConfig, Sizes, Task
from keras_orthner.stored.model import TrainedModel

TASKS = (Task("clinical", ("Chemical", "Disease")), Task("genes", ("Gene",)))
VOCABULARIES = Vocabularies(
    words=("gout", "and", ".", "aspirin", "eased", "asthma", "in", "cells", "brca1"),
    characters=tuple("abcdefghinorstuABCR1.-α"),
    orth_words=("cccc", "ccc", "p", "CCCCn"),
)


def random_model(architecture="orth-cnn-bilstm", tasks=TASKS, seed=0, **options):
    """The Keras model, and the same as a TrainedModel."""
    config = ModelConfig(
        architecture,
        tasks,
        Sizes(word=6, character=4, char_filters=5, orth_word=3, orth_char_filters=4, units=7),
        tuned_words=FIRST_ID + 3,
        fixed_words=len(VOCABULARIES.words) - 3,
        characters=FIRST_ID + len(VOCABULARIES.characters),
        orth_words=FIRST_ID + len(VOCABULARIES.orth_words),
    )
    model, random = build_model(config), np.random.default_rng(seed)
    weights = {}
    for name, variable in named_weights(model, config).items():
        # Strong CRF kernels make the tags follow the words, and not one habit of the transitions.
        spread = {"word_fixed": 30, "word_scale": 0.03}.get(name, 0.5)
        spread *= 6 if name.startswith("crf") and name.endswith("kernel") else 1
        weights[name] = random.normal(0, spread, variable.shape).astype(variable.numpy().dtype)
        variable.assign(weights[name])
    return model, TrainedModel(config, VOCABULARIES, weights, "random", "nothing", **options)


def padded(sentences, filler=""):
    """Lists of tokens as the inputs of the `tokens` signature."""
    width = max(map(len, sentences))
    tokens = [[*sentence, *[filler] * (width - len(sentence))] for sentence in sentences]
    return {"tokens": np.array(tokens, object), "length": np.int32(list(map(len, sentences)))}
