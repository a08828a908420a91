"""Trains spaCy's default CNN entity recogniser briefly: enough to time it, not to score it."""

from __future__ import annotations

import random
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.init_config import init_config
from spacy.training import Example

from benchmarks.workers.protocol import answer

_EPOCHS = 3
_BATCH = 4  # abstracts


def train(documents: list[tuple[str, list[Any]]], folder: str) -> dict[str, float]:
    """A document is its text and its mentions as (start, end, label)."""
    spacy.util.fix_random_seed(0)
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [Example.from_dict(nlp.make_doc(t), {"entities": spans}) for t, spans in documents]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(_EPOCHS):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, _BATCH):
            nlp.update(batch, drop=0.1, sgd=optimizer)
    nlp.to_disk(Path(folder))
    return {}


if __name__ == "__main__":
    answer(train)
