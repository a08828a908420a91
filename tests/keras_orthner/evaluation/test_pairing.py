import pytest

from keras_orthner import Document, OrthnerError
from keras_orthner.evaluation.pairing import pair_documents
from tests.mentions import marked

A, B, C = Document("a", "Gout."), Document("b", "Asthma."), Document("c", "Fever.")
FAULTS = {
    "missing": ([A], "lacks 1 of the 2 gold documents, such as 'b'"),
    "extra": ([A, B, C], "the gold lacks 1 of its 3 documents, such as 'c'"),
    "repeated": ([A, B, A], "the gold lacks 1 of its 3 documents, such as 'a'"),
    "other ids and order": ([Document("1", B.text), Document("2", A.text)], "in the same order"),
    "tokenised": (
        [Document("1", "Gout .", tokens=[(0, 4), (5, 6)]), Document("2", "Asthma .")],
        "convert the gold to CoNLL too",
    ),
    "replaced": ([A, C], "such as 'b', and has 'c' instead"),
    "changed": (
        [A, Document("b", "Asthma .")],
        "'b' has ' .' at character 6, where the gold has '.'",
    ),
}


@pytest.mark.parametrize(("predicted", "message"), FAULTS.values(), ids=list(FAULTS))
def test_documents_must_correspond(predicted, message):
    with pytest.raises(OrthnerError, match=f"^out.jsonl: .*{message}"):
        pair_documents([A, B], predicted, "out.jsonl")


def test_ids_decide_even_between_equal_texts():
    first, second = marked((0, 5, "X"), id="a"), marked(id="b")
    assert pair_documents([first, second], [second, first], "") == [first, second]


def test_a_repeated_id_is_matched_in_turn():
    again = Document("a", "Cough.")
    assert pair_documents([A, again, B], [B, A, again], "") == [A, again, B]


def test_the_same_texts_in_order_need_no_ids():
    renamed = [Document("1", A.text), Document("2", B.text)]
    assert pair_documents([A, B], renamed, "") == renamed
