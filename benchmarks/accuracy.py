"""`python -m benchmarks.accuracy CORPUS... [--model MODEL]`: the model card's figures."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from tabulate import tabulate

from keras_orthner import Document, Entity, Passage, Tagger
from keras_orthner.commands.shell import Parser, run
from keras_orthner.evaluation.bootstrap import bootstrap_intervals, score_documents
from keras_orthner.evaluation.calibration import expected_calibration_error
from keras_orthner.evaluation.unseen import unseen_recall
from keras_orthner.labels import labels_of
from keras_orthner.scoring import score
from train.corpora import CORPUS_NAMES, load_corpus

_WIDTH = 60
_HEADERS = ("Corpus", "Precision", "Recall", "F1", "95% interval", "Recall, unseen names", "ECE")


def main() -> None:
    parser = Parser("python -m benchmarks.accuracy", "Score a model on built-in corpora.")
    parser.add_argument("corpus", nargs="+", choices=CORPUS_NAMES)
    parser.add_argument("--model", help="default: the pretrained model")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    arguments = parser.parse_args()
    tagger = Tagger.load(arguments.model)
    corpora = list(map(load_corpus, arguments.corpus))
    seen = [document for corpus in corpora for document in corpus.train]
    rows = [[c.name, *_scores(tagger, getattr(c, arguments.split), seen)] for c in corpora]
    print(tabulate(rows, _HEADERS, "pipe", disable_numparse=True))

    print(f"\nF1 on the dev set of {corpora[0].name}:")
    for name, change in _LAYOUTS.items():
        gold = [_relaid(document, change(document.text)) for document in corpora[0].dev]
        print(f"  {name}: {score(gold, tagger.tag(gold, labels=labels_of(gold))).f1:.2f}")


def _scores(tagger: Tagger, gold: Sequence[Document], seen: Sequence[Document]) -> list[str]:
    predicted = tagger.tag(gold, labels=labels_of(gold))
    total = score(gold, predicted)
    low, high = bootstrap_intervals(score_documents(gold, predicted))["f1"]
    return [
        *(f"{figure:.2f}" for figure in (total.precision, total.recall, total.f1)),
        f"{low:.1f}-{high:.1f}",
        f"{unseen_recall(gold, predicted, seen):.1f}",
        f"{expected_calibration_error(gold, predicted):.3f}",
    ]


def _wrapped(text: str) -> Iterator[str]:
    column = 0
    for piece in re.findall(r"\s?\S*", text):
        column += len(piece)
        if column > _WIDTH and piece[:1] == " ":
            piece, column = "\n" + piece[1:], len(piece) - 1
        yield from piece


# Each gives what becomes of every character in turn.
_LAYOUTS: dict[str, Callable[[str], Iterator[str]]] = {
    "as published": iter,
    f"wrapped at {_WIDTH} columns": _wrapped,
    "spaces doubled": lambda text: (character.replace(" ", "  ") for character in text),
    "in capitals": lambda text: map(str.upper, text),
}


def _relaid(document: Document, characters: Iterator[str]) -> Document:
    pieces = list(characters)
    text, moved = "".join(pieces), [0, *accumulate(map(len, pieces))]
    entities = tuple(
        Entity(moved[e.start], moved[e.end], e.label, text[moved[e.start] : moved[e.end]])
        for e in document.entities
    )
    passages = tuple(Passage(moved[p.start], moved[p.end], p.type) for p in document.passages)
    return Document(document.id, text, entities, passages)


if __name__ == "__main__":
    sys.exit(run(main))
