"""Several trained models as one tagger, which labels text for a student."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from export.contents import TrainedModel
from export.signatures import Signatures
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.words import WordLookup
from keras_orthner.settings import Task
from keras_orthner.tagger import Tagger
from train.loop.live_backend import LiveBackend

_AVERAGED = ("bias", "transitions", "first", "last")  # the kernels are averaged in the readouts


def ensemble(members: Sequence[TrainedModel]) -> Tagger:
    """The first member's tasks. A path's score is the mean over the members with that task."""
    graph = _Ensemble(members)
    return Tagger(LiveBackend(members[0].config.labels, lambda: graph))


class _Ensemble(Signatures):
    def __init__(self, members: Sequence[TrainedModel]) -> None:
        lead = members[0]
        self._tasks = lead.config.tasks
        self._members = [
            (m.config.tasks, Signatures(m.config, _tensors(m), WordLookup(m.vocabularies), False))
            for m in members
        ]
        averaged = {
            f"crf_{index}_{part}": tf.constant(_mean_weight(members, task, part))
            for index, task in enumerate(self._tasks)
            for part in _AVERAGED
        }
        lookup = WordLookup(lead.vocabularies)
        super().__init__(lead.config, _tensors(lead) | averaged, lookup, lead.document_rules)

    def readouts(self, words: tf.Tensor, word: tf.Tensor, sentences: Sentences) -> list[tf.Tensor]:
        given = [
            dict(zip(tasks, graph.readouts(words, word, sentences), strict=True))
            for tasks, graph in self._members
        ]
        return [tf.reduce_mean([g[task] for g in given if task in g], 0) for task in self._tasks]


def _tensors(model: TrainedModel) -> dict[str, tf.Tensor]:
    return {name: tf.constant(value) for name, value in model.weights.items()}


def _mean_weight(members: Sequence[TrainedModel], task: Task, part: str) -> np.ndarray:
    own = [m for m in members if task in m.config.tasks]
    return np.asarray(
        np.mean([m.weights[f"crf_{m.config.tasks.index(task)}_{part}"] for m in own], 0)
    )
