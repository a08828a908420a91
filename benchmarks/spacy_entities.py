"""`python -m benchmarks.spacy_entities FILE...`: how many mentions reach spaCy's `doc.ents`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import spacy

from keras_orthner import Tagger
from keras_orthner.commands.shell import Parser, run
from keras_orthner.formats import read_documents


class Reach(NamedTuple):
    """Of the Tagger's mentions, those in `doc.spans`, in `doc.ents`, and there unwidened."""

    mentions: int
    in_spans: int
    in_ents: int
    exact: int


def measure(texts: Sequence[str], *, split_tokens: bool) -> Reach:
    nlp = spacy.blank("en")
    nlp.add_pipe("orthner", config={"split_tokens": split_tokens})
    mentions = in_spans = in_ents = exact = 0
    for document, doc in zip(Tagger.load().tag(texts), nlp.pipe(texts), strict=True):
        found = {mention[:3] for mention in document.entities}
        mentions += len(found)
        in_spans += len(found & {span._.orthner[:3] for span in doc.spans["orthner"]})
        in_ents += len(found & {span._.orthner[:3] for span in doc.ents})
        exact += len(found & {(span.start_char, span.end_char, span.label_) for span in doc.ents})
    return Reach(mentions, in_spans, in_ents, exact)


def _main() -> None:
    parser = Parser("python -m benchmarks.spacy_entities", "Count mentions in doc.ents.")
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE")
    texts = [document.text for document in read_documents(parser.parse_args().paths)]
    for split_tokens in (False, True):
        mentions, *counts = measure(texts, split_tokens=split_tokens)
        shares = (
            f"{name} {count:,} ({count / max(mentions, 1):.2%})"
            for name, count in zip(Reach._fields[1:], counts, strict=True)
        )
        print(f"split_tokens={split_tokens}: mentions {mentions:,}, {', '.join(shares)}")


if __name__ == "__main__":
    sys.exit(run(_main))
