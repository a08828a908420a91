from dataclasses import replace

import pytest
from hypothesis import given

from keras_orthner.evaluation.alignment import align
from keras_orthner.evaluation.results import evaluate
from keras_orthner.scoring import score_labels, spans
from tests.mentions import CROWDED_DOCUMENTS, marked

CASES = {
    "same": ([(0, 5, "X")], [(0, 5, "X", 0.9)], ["correct"]),
    "longer": ([(0, 5, "X")], [(0, 16, "X")], ["boundary"]),
    "touching is not overlapping": ([(0, 5, "X")], [(5, 9, "X")], ["missed", "spurious"]),
    "other label": ([(0, 5, "X")], [(0, 5, "Y")], ["label"]),
    "other label and span": ([(0, 5, "X")], [(2, 9, "Y")], ["label"]),
    "one over two": ([(0, 5, "X"), (6, 16, "X")], [(0, 16, "X")], ["boundary", "missed"]),
    "two over one": ([(0, 16, "X")], [(0, 5, "X"), (6, 16, "X")], ["boundary", "spurious"]),
    "exact comes first": ([(0, 5, "X"), (0, 16, "X")], [(0, 16, "X")], ["missed", "correct"]),
    "same span first": ([(0, 5, "X"), (0, 16, "Y")], [(0, 16, "Z")], ["missed", "label"]),
}


@pytest.mark.parametrize(("gold", "predicted", "kinds"), CASES.values(), ids=list(CASES))
def test_kinds(gold, predicted, kinds):
    assert [outcome.kind for outcome in align(marked(*gold), marked(*predicted))] == kinds


@given(CROWDED_DOCUMENTS, CROWDED_DOCUMENTS)
def test_every_mention_has_one_outcome_in_any_order(gold, predicted):
    outcomes = align(gold, predicted)
    assert sorted(o.gold[:3] for o in outcomes if o.gold) == sorted(spans(gold))
    assert sorted(o.predicted[:3] for o in outcomes if o.predicted) == sorted(spans(predicted))
    assert align(*(replace(d, entities=d.entities[::-1]) for d in (gold, predicted))) == outcomes


def most_pairs(gold, predicted):
    if not gold:
        return 0
    (start, end, label), *rest = gold
    fitting = [p for p in predicted if p[2] == label and p[0] < end and start < p[1]]
    return max(
        [most_pairs(rest, predicted), *(1 + most_pairs(rest, predicted - {p}) for p in fitting)]
    )


@given(CROWDED_DOCUMENTS, CROWDED_DOCUMENTS)
def test_scores_agree_with_the_scorer_and_with_brute_force(gold, predicted):
    result = evaluate([gold], [predicted], "XY")
    wanted = spans(gold)
    found = {span for span in spans(predicted) if span[2] in result.exact.labels}
    assert result.exact.labels == score_labels([gold], [marked(*found)])
    near = most_pairs(list(wanted - found), found - wanted)
    assert result.overlap.micro.true_positives == len(wanted & found) + near
