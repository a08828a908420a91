"""`python -m train.linker DATA`: makes the counts and rankers that the linker ships with."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from keras_orthner.commands.shell import Parser, run, say
from keras_orthner.documents import Document
from keras_orthner.evaluation.concepts import Accuracy, judge
from keras_orthner.formats.files import whole_folder
from keras_orthner.linking.arrays import Arrays
from keras_orthner.linking.index import index_alone
from keras_orthner.linking.learnt import Learnt, model_name
from keras_orthner.linking.linker import Linker
from keras_orthner.linking.store import open_index
from keras_orthner.linking.tables import (
    VOCABULARIES,
    read_columns,
    read_successors,
    read_vocabulary,
    table_path,
)
from train.linking.counting import examples_of, learn_counts
from train.linking.embedding import learn_vectors
from train.linking.fitting import counted_from, fit_rankers
from train.linking.sources import load_sources


def _main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m train.linker", "Make the data that the linker ships with.")
    parser.add_argument(
        "data", type=Path, help="the folder with corpora, more-corpora, silver and vocabularies"
    )
    parser.add_argument("--output", type=Path, required=True, help="a new folder")
    arguments = parser.parse_args(argv)
    with whole_folder(arguments.output) as draft:
        _learn(arguments.data, Learnt(draft))


def _learn(data: Path, learnt: Learnt) -> None:
    """The counts that ship include the dev sets. The rankers, and the scores here, do not."""
    sources, tables = load_sources(data), data / "vocabularies"
    train, silver = examples_of(sources.train), examples_of(sources.silver)
    dev = examples_of(document for corpus in sources.dev.values() for document in corpus)
    retired = read_successors(tables)
    xrefs = read_columns(table_path(tables, "xrefs"), ["id", "xref", "relation"])
    orthologues = {other: human for human, other, relation in xrefs if relation == "ortholog"}
    rankers = {}
    without_dev: dict[bool, dict[str, Arrays]] = defaultdict(dict)
    for label, name in VOCABULARIES.items():
        table, gold = table_path(tables, name), train[label]
        rows = list(read_vocabulary(table, name))
        counts = learn_counts(gold + dev[label], silver[label], rows, retired, orthologues)
        if label == "Disease":  # no gold name teaches the vectors, so the folds can share them
            named = [row[:2] for row in rows] + [(u.id, u.name) for u in counts.usages if u.silver]
            counts = counts._replace(vectors=learn_vectors(named))
        learnt.write_counts(label, counts)
        say(f"{label}: {len(counts.usages):,} usages of {len(counts.concepts):,} concepts.")
        learnt.write_index(label, index_alone(label, counts))
        for alone in (False, True):
            index = learnt.index(label) if alone else open_index(label, table, learnt, say)
            rankers[model_name(label, not alone)] = fit_rankers(
                label, index, counts, gold, alone=alone
            )
            without_dev[alone][label] = counted_from(index, counts, gold, alone=alone)
    learnt.write_model(rankers)
    for alone, indexes in without_dev.items():
        say(f"Dev accuracy {'without' if alone else 'with'} the vocabularies:")
        _report(Linker(learnt, indexes, () if alone else indexes), sources.dev, retired)


def _report(linker: Linker, dev: Mapping[str, list[Document]], retired: Mapping[str, str]) -> None:
    for corpus, documents in dev.items():
        scores: dict[str, Accuracy] = defaultdict(Accuracy)
        for judged in judge(documents, linker.link(documents), retired):
            scores[judged.gold.label].add(judged)
        figures = (f"{label} {s.percent(s.right):.1f}" for label, s in sorted(scores.items()))
        say(f"  {corpus}: {', '.join(figures)}")


if __name__ == "__main__":
    sys.exit(run(_main))
