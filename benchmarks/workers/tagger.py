"""`Tagger.tag`: raw text to Python entities."""

from __future__ import annotations

from typing import Any

from benchmarks.workers.protocol import answer, time_tagging
from keras_orthner import Tagger
from keras_orthner.labels import labels_of
from keras_orthner.scoring import score


def measure(
    model: str, corpus: str, engine: str = "auto", **abstracts: list[str]
) -> dict[str, Any]:
    with Tagger.load(model, engine=engine) as tagger:
        figures = time_tagging(lambda texts: [d.entities for d in tagger.tag(texts)], **abstracts)
        return {**figures, "f1": _test_f1(tagger, corpus)}


def _test_f1(tagger: Tagger, corpus: str) -> float:
    from train.corpora import load_corpus  # here, since it is no part of a tagger's start-up

    gold = load_corpus(corpus).test
    return score(gold, tagger.tag(gold, labels=set(labels_of(gold)) & set(tagger.labels))).f1


if __name__ == "__main__":
    answer(measure)
