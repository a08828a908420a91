"""Trains word vectors with gensim, on text cut by the model's own rules."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from tqdm import tqdm

from keras_orthner.errors import OrthnerError
from keras_orthner.inference.text.cutting import cut

try:
    from gensim.models import FastText, KeyedVectors
    from gensim.models.callbacks import CallbackAny2Vec
except ModuleNotFoundError:
    raise OrthnerError(
        "Training word vectors needs gensim, which has wheels up to Python 3.13. Install it, or "
        "train the vectors on such a Python."
    ) from None


def train_vectors(
    texts: Iterable[str],
    *,
    size: int,
    epochs: int,
    min_count: int,
    threads: int,
    seed: int,
    quick: bool = False,
) -> KeyedVectors:
    """Skip-gram with subwords, which give rare names a useful vector. Commonest words first.

    `quick` takes fewer subwords and negative samples, and 60% of the time.
    """
    with TemporaryDirectory() as folder:
        sentences = Path(folder, "sentences.txt")
        with sentences.open("w", encoding="utf-8") as file:
            for text in cut(tqdm(texts, "reading", unit=" texts", disable=None)):
                file.writelines(" ".join(text.keys[tokens]) + "\n" for tokens in text.sentences())
        # A narrow window groups words by their role rather than their topic.
        model = FastText(
            sg=1,
            vector_size=size,
            window=4,
            min_count=min_count,
            sample=1e-4,
            negative=5 if quick else 8,
            alpha=0.05,
            min_n=5 if quick else 4,
            max_n=5,
            bucket=500_000,
            workers=threads,
            seed=seed,
        )
        model.build_vocab(corpus_file=str(sentences))
        if not len(model.wv):
            raise OrthnerError(
                f"No word occurs {min_count} times. Give more text, or a lower --min-count."
            )
        with tqdm(desc="training", total=epochs, unit=" epochs") as bar:
            model.train(
                corpus_file=str(sentences),
                total_words=model.corpus_total_words,
                epochs=epochs,
                callbacks=[_Progress(bar)],
            )
    return model.wv


def write_vectors(vectors: KeyedVectors, file: BinaryIO, name: str) -> None:
    """In word2vec's text format if `name` ends in .txt or .vec, and else in its binary one."""
    binary = not name.removesuffix(".gz").endswith((".txt", ".vec"))
    with TemporaryDirectory() as folder:  # gensim wants a path, and compresses by its ending
        vectors.save_word2vec_format(str(Path(folder, name)), binary=binary)
        with Path(folder, name).open("rb") as written:
            shutil.copyfileobj(written, file)


class _Progress(CallbackAny2Vec):
    def __init__(self, bar: tqdm) -> None:
        self._bar = bar

    def on_epoch_end(self, model: FastText) -> None:
        self._bar.update()
