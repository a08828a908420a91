"""The input projections of frequent words, which an export computes once, as it loads.

They are larger than all its weights, so the files hold only the words' ids.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import tensorflow as tf

from keras_orthner.inference.ops.tensorflow_ops import places
from keras_orthner.inference.text.words import FIRST_ID, Vocabularies, WordIds, WordLookup
from keras_orthner.settings import ModelConfig

# Together, about three in five of the distinct words of 200 abstracts.
_LOWER_CASE, _CAPITALISED = 8000, 1500
_ABSENT = -1


def frequent_words(config: ModelConfig, vocabularies: Vocabularies) -> list[str]:
    """Files of word vectors put the most frequent first, and the fixed words keep that order."""
    tuned = config.tuned_words - FIRST_ID
    words = vocabularies.words[tuned:] + vocabularies.words[:tuned]
    opening = (word.capitalize() for word in words[:_CAPITALISED])
    return list(dict.fromkeys([*words[:_LOWER_CASE], *opening]))


class FrequentWords(tf.Module):
    def __init__(
        self, words: Sequence[str], lookup: WordLookup, project: Callable[[WordIds], tf.Tensor]
    ) -> None:
        super().__init__()
        rows = tf.lookup.KeyValueTensorInitializer(words, tf.range(len(words)))
        self.rows = tf.lookup.StaticHashTable(rows, _ABSENT)
        # Looked up now, since a loader may fill this table before the vocabularies.
        ids = lookup(tf.constant(words))
        stored = [tf.cast(part, tf.uint8) if tf.reduce_max(part) < 256 else part for part in ids]
        self.table = _FilledOnLoad(
            lambda: project(WordIds(*(tf.cast(p, tf.int32) for p in stored)))
        )

    def project(
        self, words: tf.Tensor, compute: Callable[[tf.Tensor], tf.Tensor]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The words' projections, the tabled ones last, and each word's row."""
        row = self.rows.lookup(words)
        # The first is always computed, since several ops refuse empty tensors.
        rare = (row == _ABSENT) | (tf.range(tf.size(words)) == 0)
        computed, tabled = places(rare), places(~rare)
        ready = tf.raw_ops.ResourceGather(
            resource=self.table.resource_handle, indices=tf.gather(row, tabled), dtype=tf.float32
        )
        return (
            tf.concat([compute(tf.gather(words, computed)), ready], 0),
            tf.math.invert_permutation(tf.concat([computed, tabled], 0)),
        )


class _FilledOnLoad(tf.saved_model.experimental.TrackableResource):
    """A matrix that is in no checkpoint. Loaders fill it after they restore the variables."""

    def __init__(self, compute: Callable[[], tf.Tensor]) -> None:
        super().__init__()
        self._compute = compute
        self._resource_handle = self._create_resource()

    def _create_resource(self) -> tf.Tensor:
        return tf.raw_ops.VarHandleOp(
            dtype=tf.float32, shape=[None, None], shared_name="frequent_words"
        )

    def _initialize(self) -> None:
        tf.raw_ops.AssignVariableOp(resource=self.resource_handle, value=self._compute())
