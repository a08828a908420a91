import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqscore.encoding import get_encoding
from seqscore.model import AnnotatedSequence
from seqscore.scoring import compute_scores

from keras_orthner.scoring import Counts, score, score_labels
from tests.mentions import marked

CASES = {
    "nothing on either side": ([], [], Counts()),
    "two neighbours are not one": ([(0, 2, "X"), (2, 4, "X")], [(0, 4, "X")], Counts(0, 1, 2)),
    "overlapping gold counts twice": ([(0, 5, "X"), (0, 16, "Y")], [(0, 16, "Y")], Counts(1, 0, 1)),
    "gold inside a token is a miss": ([(8, 12, "X")], [(6, 16, "X")], Counts(0, 1, 1)),
    "another label": ([(0, 5, "X")], [(0, 5, "Y")], Counts(0, 1, 1)),
    "a repeat earns nothing": ([(0, 5, "X")], [(0, 5, "X", 0.9), (0, 5, "X", 0.8)], Counts(1)),
}


@pytest.mark.parametrize(("gold", "predicted", "counts"), CASES.values(), ids=list(CASES))
def test_counts(gold, predicted, counts):
    assert score([marked(*gold)], [marked(*predicted)]) == counts


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (Counts(), (0, 0, 0)),
        (Counts(0, 3, 0), (0, 0, 0)),
        (Counts(0, 0, 3), (0, 0, 0)),
        (Counts(3, 1, 3), (75, 50, 60)),
    ],
)
def test_scores_are_percentages(counts, expected):
    assert (counts.precision, counts.recall, counts.f1) == expected


def test_a_span_matches_only_in_its_own_document():
    assert score([marked((0, 5, "X")), marked()], [marked(), marked((0, 5, "X"))]).f1 == 0


def test_a_missing_document_is_refused():
    with pytest.raises(ValueError, match="shorter"):
        score([marked(), marked()], [marked()])


TAGS = st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"]), min_size=6, max_size=6)


@given(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8))
def test_agrees_with_seqscore(pairs):
    bio = get_encoding("BIO")

    def sequence(tags):
        tags = tuple(bio.repair_labels(tags, "conlleval"))
        return AnnotatedSequence.from_tokens_and_labels(["w"] * len(tags), tags, bio)

    def document(labelled):
        return marked(*((m.span.start, m.span.end, m.type) for m in labelled.mentions))

    gold, predicted = ([sequence(tags) for tags in side] for side in zip(*pairs, strict=True))
    theirs, _ = compute_scores([predicted], [gold])
    ours = [list(map(document, side)) for side in (gold, predicted)]

    assert score(*ours).f1 == pytest.approx(100 * theirs.f1)
    assert score_labels(*ours) == {
        label: Counts(each.true_pos, each.false_pos, each.false_neg)
        for label, each in theirs.type_scores.items()
    }
