"""The speed that tagging would have if it were nothing but its matrix products."""

from __future__ import annotations

from collections.abc import Container
from itertools import accumulate, groupby
from pathlib import Path

import tensorflow as tf

from benchmarks.workers.protocol import answer, seconds_of
from export.contents import read_trained
from export.frequent_words import frequent_words
from keras_orthner.backends.session import SessionBackend
from keras_orthner.inference.tags import tag_count
from keras_orthner.inference.text.tokens import tokenize
from keras_orthner.inference.text.words import word_forms
from keras_orthner.settings import CHARACTER_WINDOW, TOKEN_WINDOW, ModelConfig

_MATRIX_SIDES = (1024, 2048)
_TRIES = 8


def measure(model: str, texts: list[str]) -> dict[str, float]:
    trained = read_trained(Path(model))
    config, tabled = trained.config, set(frequent_words(trained.config, trained.vocabularies))
    ends = accumulate(len(text.encode()) for text in texts)
    requests = groupby(
        zip(ends, texts, strict=True), lambda row: row[0] // SessionBackend.max_bytes
    )
    return {
        "flops": sum(
            request_flops(config, [text for _, text in rows], tabled) for _, rows in requests
        ),
        "flops_per_second": max(map(_product_speed, _MATRIX_SIDES)),
    }


def request_flops(config: ModelConfig, texts: list[str], tabled: Container[str] = ()) -> int:
    """The products of `export.encoder` for one request. A multiply-add counts as two."""
    sizes, tokens = config.sizes, tokenize(tf.constant(texts))
    computed = [word for word in tokens.words.numpy() if word.decode() not in tabled]
    forms = word_forms(tf.constant(computed, tf.string))
    lengths = forms.codes.row_lengths().numpy().tolist()
    patterns = dict(zip(forms.orth_word.numpy(), lengths, strict=True))
    state = 2 * sizes.units
    projection = state * (4 if config.recurrent else TOKEN_WINDOW)
    window = CHARACTER_WINDOW * sizes.character

    def spelling(filters: int, words: list[int]) -> int:
        return filters * (sum(words) * window + len(words) * projection)

    per_input = {
        "word": len(lengths) * sizes.word * projection,
        "char": spelling(sizes.char_filters, lengths),
        "orth_word": len(patterns) * sizes.orth_word * projection,
        "orth_char": spelling(sizes.orth_char_filters, list(patterns.values())),
    }
    recurrent = sizes.units * projection if config.recurrent else 0
    readout = state * sum(tag_count(len(task.labels)) for task in config.tasks)
    per_word = sum(per_input[name] for name in config.inputs)
    return 2 * (per_word + len(tokens.word) * (recurrent + readout))


def _product_speed(side: int) -> float:
    matrix = tf.random.normal([side, side])
    return 2 * side**3 / min(seconds_of(tf.matmul, matrix, matrix) for _ in range(_TRIES))


if __name__ == "__main__":
    answer(measure)
