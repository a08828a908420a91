"""`python -m benchmarks.accuracy CORPUS... [--model MODEL]`: the model card's figures."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from tabulate import tabulate

from keras_orthner import Document, Entity, Passage, Tagger
from keras_orthner.commands.shell import Parser, run
from keras_orthner.evaluation.bootstrap import bootstrap_intervals, score_documents
from keras_orthner.evaluation.calibration import expected_calibration_error
from keras_orthner.evaluation.unseen import unseen_recall
from keras_orthner.formats import read_documents
from keras_orthner.labels import labels_of, relabel
from keras_orthner.scoring import score
from train.corpora import Corpus, load_corpus

_WIDTH = 60
_HEADERS = ("Corpus", "Precision", "Recall", "F1", "95% interval", "Recall, unseen names", "ECE")


def main() -> None:
    parser = Parser("python -m benchmarks.accuracy", "Score a model on whole corpora.")
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="a built-in one, or LABEL=FILE")
    parser.add_argument("--model", help="default: the pretrained model")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--seen", nargs="+", metavar="FILE", help="more of the training data")
    arguments = parser.parse_args()
    tagger = Tagger.load(arguments.model)
    corpora = list(map(_corpus, arguments.corpus))
    seen = [document for corpus in corpora for document in corpus.train]
    seen += read_documents(arguments.seen) if arguments.seen else ()
    rows = []
    for corpus in corpora:
        gold = getattr(corpus, arguments.split)
        rows.append([corpus.name, *_scores(tagger, gold, seen)])
        if len(labels := sorted(labels_of(gold))) > 1:
            for label in labels:
                alone = relabel(gold, dict.fromkeys(set(labels) - {label}))
                rows.append([f"{corpus.name}, {label}", *_scores(tagger, alone, seen)])
    print(tabulate(rows, _HEADERS, "pipe", disable_numparse=True))

    print(f"\nF1 on the dev set of {corpora[0].name}:")
    for name, change in _LAYOUTS.items():
        gold = [_relaid(document, change(document.text)) for document in corpora[0].dev]
        print(f"  {name}: {score(gold, tagger.tag(gold, labels=labels_of(gold))).f1:.2f}")


def _corpus(name: str) -> Corpus:
    label, is_file, path = name.partition("=")
    if not is_file:
        return load_corpus(name)
    documents = list(read_documents([path]))
    gold = tuple(relabel(documents, dict.fromkeys(labels_of(documents) - {label})))
    return Corpus(Path(path).parent.name, (), gold, gold)


def _scores(tagger: Tagger, gold: Sequence[Document], seen: Sequence[Document]) -> list[str]:
    predicted = tagger.tag(gold, labels=labels_of(gold))
    total = score(gold, predicted)
    unseen = unseen_recall(gold, predicted, seen)
    low, high = bootstrap_intervals(score_documents(gold, predicted))["f1"]
    return [
        *(f"{figure:.2f}" for figure in (total.precision, total.recall, total.f1)),
        f"{low:.1f}-{high:.1f}",
        "" if unseen is None else f"{unseen:.1f}",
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
