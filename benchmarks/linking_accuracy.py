"""The linker's scores on the test sets, as Markdown tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from keras_orthner import Linker, Tagger
from keras_orthner.commands.shell import say
from keras_orthner.evaluation.concepts import Judged, judge, score_links
from keras_orthner.linking.learnt import Learnt
from keras_orthner.linking.linker import open_linker
from keras_orthner.linking.tables import VOCABULARIES, read_successors, read_vocabulary, table_path
from train.linking.sources import TEST, read_corpus

_BANDS = (0.2, 0.5, 0.7, 0.9, 0.97, 1.01)


def report(data: Path) -> str:
    full, learnt = open_linker((), data / "vocabularies", say), Learnt()
    alone, retired = Linker(learnt, {}, ()), read_successors(data / "vocabularies")
    seen = {label: {u.name.lower() for u in learnt.counts(label).usages} for label in VOCABULARIES}
    listed = {
        label: {row.id for row in read_vocabulary(table_path(data / "vocabularies", name), name)}
        for label, name in VOCABULARIES.items()
    }
    rows, scored = [], []
    for corpus, file in TEST.items():
        gold = read_corpus(data / file)
        linked = full.link(gold)
        strict, current, bare = (
            _by_label(judge(gold, documents, successors))
            for documents, successors in (
                (linked, retired),
                (linked, full._successors),
                (alone.link(gold), retired),
            )
        )
        for label in filter(strict.__contains__, VOCABULARIES):
            unseen = [each for each in strict[label] if each.gold.text.lower() not in seen[label]]
            gone = [
                any(retired.get(c.id, c.id) not in listed[label] for c in each.gold.concepts)
                for each in strict[label]
            ]
            rows.append(
                [
                    f"{corpus}, {label}",
                    f"{len(strict[label]):,}",
                    percent(each.right for each in strict[label]),
                    percent(each.partly for each in strict[label]),
                    percent(each.right for each in current[label]),
                    percent(gone),
                    percent(not each.found for each in strict[label]),
                    f"{percent(each.right for each in unseen)} ({len(unseen):,})",
                    percent(each.right for each in bare[label]),
                ]
            )
            scored += [each for each in current[label] if each.found]
    headings = ["Test set", "Mentions", "All ids right", "One right", "All right, ids updated"]
    headings += ["Gold id unlisted", "No id", "Unseen names (mentions)", "No vocabulary"]
    return f"{markdown(headings, rows)}\n\n{_calibration(scored)}"


def end_to_end(data: Path) -> str:
    linker = open_linker((), data / "vocabularies", say)
    gold = read_corpus(data / TEST["biored"])
    with Tagger.load() as tagger:
        predicted = linker.link(tagger.tag(gold))
    scores = score_links(gold, linker.link(gold), predicted, linker._successors).end_to_end
    rows = [
        [label, f"{each.gold:,}", *(f"{x:.1f}" for x in (each.precision, each.recall, each.f1))]
        for label, each in scores.items()
    ]
    return markdown(["BioRED", "Gold mentions", "Precision", "Recall", "F1"], rows)


def _calibration(judged: Sequence[Judged]) -> str:
    """A mention's score is that of its least sure id."""
    bands: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for each in judged:
        score = min(concept.score or 0 for concept in each.found)
        bands[sum(score >= edge for edge in _BANDS[1:])].append((score, each.right))
    rows, error = [], 0.0
    for band, pairs in sorted(bands.items()):
        score, right = map(fmean, zip(*pairs, strict=True))
        error += abs(score - right) * len(pairs) / len(judged)
        span = f"{_BANDS[band]} to {min(_BANDS[band + 1], 1)}"
        rows.append([span, f"{len(pairs):,}", f"{score:.3f}", f"{right:.3f}"])
    table = markdown(["Score", "Mentions", "Mean score", "Share right"], rows)
    return f"{table}\n\nExpected calibration error: {error:.3f}"


def _by_label(judged: Iterable[Judged]) -> dict[str, list[Judged]]:
    labels = defaultdict(list)
    for each in judged:
        labels[each.gold.label].append(each)
    return labels


def percent(flags: Iterable[bool]) -> str:
    values = list(flags)
    return f"{100 * fmean(values):.2f}" if values else "-"


def markdown(headings: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, rule, *rows))
