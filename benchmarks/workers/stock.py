"""The stock layers at their best: ids made beforehand, sorted batches, the best of three passes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf
from keras.utils import pad_sequences

from benchmarks.workers.protocol import answer, seconds_of
from benchmarks.workers.stock_network import Ids, StockNetwork
from keras_orthner.documents import Document
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.tags import tag_count
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.words import Vocabularies, WordLookup
from keras_orthner.settings import Sizes
from train.corpora import load_corpus
from train.data.examples import Example, make_examples
from train.jobs import Part, corpus_job
from train.loop.starting_weights import count_forms
from train.recipes import RECIPES

_TRAINING_BATCH, _TAGGING_BATCH = 32, 128
_PASSES = 3


def measure(
    corpus: str, sizes: dict[str, int], texts: list[str] | None = None, every: int = 1
) -> dict[str, float]:
    """Tag `texts`; with none, train on one in `every` of the corpus's batches."""
    job = corpus_job(load_corpus(corpus), RECIPES["default"])
    parts = job.train
    if texts:
        parts = (Part("text", [Document("", text) for text in texts], parts[0].labels),)
    examples = make_examples(parts, job.tasks)
    vocabularies = Vocabularies(*map(tuple, count_forms(examples)))
    tables = WordLookup(Characters(numpy_ops, examples.rules), vocabularies)(
        list(examples.words)
    )._asdict()
    id_counts = {name: int(table.max()) + 1 for name, table in tables.items()}
    network = StockNetwork(id_counts, tag_count(len(job.tasks[0].labels)), Sizes(**sizes))

    sentences = sorted(examples.parts[0][1], key=lambda sentence: len(sentence.words))
    size = _TAGGING_BATCH if texts else _TRAINING_BATCH
    starts = range(0, len(sentences), size)[every // 2 :: every]
    batches = [_batch(sentences[start : start + size], tables) for start in starts]
    step: Callable[..., tf.Tensor] = (lambda ids, _: network.tag(ids)) if texts else network.learn
    step(*batches[0])
    passes = (seconds_of(lambda: [step(*b).numpy() for b in batches]) for _ in range(_PASSES))
    tokens = sum(np.count_nonzero(ids["word"]) for ids, _ in batches)
    return {"seconds": min(passes), "tokens": tokens}


def _batch(sentences: Sequence[Example], tables: dict[str, np.ndarray]) -> tuple[Ids, tf.Tensor]:
    ids = {}
    for name, table in tables.items():
        padded = pad_sequences([table[sentence.words] for sentence in sentences], padding="post")
        if padded.ndim == 3:
            padded = padded[..., padded.any((0, 1))]  # as wide as the batch's longest word
        ids[name] = tf.constant(padded)
    tags = pad_sequences([sentence.tags[:, 0] for sentence in sentences], padding="post")
    return ids, tf.constant(tags)


if __name__ == "__main__":
    answer(measure)
