"""The tf.data pipeline. An epoch's batches depend on the seed and the epoch's number alone."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from keras_orthner.inference.text.words import PADDING, UNKNOWN, WordLookup
from train.data.examples import Example, Examples
from train.data.mention_swaps import MentionSwapper, names_in
from train.recipes import Recipe

# Sentences whose lengths differ by less than this ratio may share a bucket.
_BUCKET_RATIO = 1.25
_NO_WORD = -1


class Batches:
    def __init__(self, examples: Examples, lookup: WordLookup, recipe: Recipe, seed: int) -> None:
        self._parts, self._recipe, self._seed = examples.parts, recipe, seed
        # Each distinct word is looked up once, and then once in capitals. Row 0 is padding.
        words = list(examples.words)
        capitals = [word.upper() for word in words] if recipe.capitals else []
        ids = lookup(words + capitals)._asdict()
        self._ids = {
            name: tf.constant(np.insert(table, 0, PADDING, 0), tf.int32)
            for name, table in ids.items()
        }
        # Most names in a list are in no one's text. Those whose words all have vectors may be.
        known = ids["word"] != UNKNOWN
        listed = names_in([name for name in examples.names if known[name.words].all()])
        self._swappers = [
            MentionSwapper(sentences, listed, recipe.listed_swaps) for _, sentences in self._parts
        ]
        rare = recipe.rare_dropout / (recipe.rare_dropout + np.maximum(examples.word_counts(), 1))
        self._hidden = np.maximum(rare, recipe.word_dropout)
        self._drawn = [math.ceil(part.share * len(sentences)) for part, sentences in self._parts]
        self.steps_per_epoch = math.ceil(sum(self._drawn) / recipe.batch_size)

    def dataset(self, first_epoch: int, epochs: int) -> tf.data.Dataset:
        """(inputs, tags [B, T, tasks]) for those epochs."""
        matrix = tf.TensorSpec([None, None], tf.int32)
        signature = (
            matrix,
            tf.TensorSpec([None, None], tf.bool),
            tf.TensorSpec([None] * 3, tf.int32),
        )
        dataset = tf.data.Dataset.from_generator(
            lambda: (b for epoch in range(first_epoch, epochs) for b in self._epoch(epoch)),
            output_signature=signature,
        )
        return dataset.map(self._inputs).prefetch(8)

    def _epoch(self, epoch: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        random, size = np.random.default_rng([self._seed, epoch]), self._recipe.batch_size
        chosen = [
            swapper(index, self._recipe.mention_swaps, random)
            for (_, sentences), swapper, count in zip(
                self._parts, self._swappers, self._drawn, strict=True
            )
            for index in np.resize(random.permutation(len(sentences)), count)
        ]
        lengths = np.array([len(example.words) for example in chosen])
        order = np.argsort(lengths * random.uniform(1, _BUCKET_RATIO, len(chosen)))
        batches = [[chosen[i] for i in order[at : at + size]] for at in range(0, len(order), size)]
        for index in random.permutation(len(batches)):
            words, tags = padded(batches[index])
            hidden = (random.random(words.shape) < self._hidden[words]) & (words != _NO_WORD)
            if self._recipe.capitals:
                shouted = random.random((len(words), 1)) < self._recipe.capitals
                words[shouted & (words != _NO_WORD)] += len(self._hidden)
            yield words, hidden, tags

    def _inputs(
        self, words: tf.Tensor, hidden: tf.Tensor, tags: tf.Tensor
    ) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        inputs = {name: tf.gather(table, words - _NO_WORD) for name, table in self._ids.items()}
        return {**inputs, "word": tf.where(hidden, UNKNOWN, inputs["word"])}, tags


def padded(examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    shape = (len(examples), max(len(example.words) for example in examples))
    words = np.full(shape, _NO_WORD, "int32")
    tags = np.zeros((*shape, examples[0].tags.shape[1]), "int32")
    for row, example in enumerate(examples):
        words[row, : len(example.words)], tags[row, : len(example.words)] = example
    return words, tags
