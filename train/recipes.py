"""How a model is trained."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from keras_orthner.settings import Sizes


@dataclass(frozen=True)
class Recipe:
    name: str
    sizes: Sizes
    optimizer: Literal["adam", "adadelta"]  # Adam's rate falls on a cosine
    learning_rate: float
    batch_size: int
    epochs: int
    min_steps: int = 0  # a small corpus gets more epochs, up to this many steps
    patience: int | None = None  # epochs with no better dev score before it stops
    clip_norm: float = 5.0
    l2: float = 0.0
    final_rate: float = 0.0  # the share of Adam's rate that is left at the end
    weight_decay: float = 0.0  # each step shrinks the kernels by this times the learning rate
    dropout: float = 0.5
    tune_vectors: bool = False
    vectors_alone: bool = False  # every word with a vector is kept, and no other is learnt
    averaged: bool = False  # the weights that are scored and kept are a running average
    word_dropout: float = 0.0  # the share of words that are shown as unknown
    rare_dropout: float = 0.0  # a word seen n times is also hidden with odds of this to n
    mention_swaps: float = 0.0  # the share of mentions replaced by another of their label
    listed_swaps: float = 0.0  # the share of those that take a listed name, if the job has lists
    capitals: float = 0.0  # the share of sentences that are shown in capitals
    document_rules: bool = False
    calibrated: bool = False


RECIPES = {
    "default": Recipe(
        "default",
        Sizes(char_filters=128, orth_word=32, orth_char_filters=32, units=128),
        "adam",
        learning_rate=3e-3,
        batch_size=32,
        epochs=26,
        min_steps=500,
        final_rate=0.4,
        weight_decay=0.06,
        averaged=True,
        word_dropout=0.05,
        rare_dropout=0.3,
        mention_swaps=0.3,
        document_rules=True,
        calibrated=True,
    ),
    "paper": Recipe(
        "paper",
        Sizes(),
        "adadelta",
        learning_rate=1.0,
        batch_size=50,
        epochs=40,
        patience=10,
        l2=1e-6,
        tune_vectors=True,
    ),
}
