import pytest

from keras_orthner import OrthnerError
from keras_orthner.labels import check_label_map, parse_label_map, relabel
from tests.mentions import marked


def test_rules_rename_and_drop():
    rules = ["cell type=Cell", "Modifier=", "Modifier="]
    assert parse_label_map(rules) == {"cell type": "Cell", "Modifier": None}


@pytest.mark.parametrize("rules", [["Gene"], ["=Gene"], ["A=B,C=D"], ["A=B", "A=C"], ["A=B", "A="]])
def test_bad_rules_are_refused(rules):
    with pytest.raises(OrthnerError, match="--map"):
        parse_label_map(rules)


def test_rules_apply_at_once():
    before = marked((0, 5, "A", 0.5), (6, 9, "B"), (9, 12, "C"), (12, 14, "D"))
    after = marked((0, 5, "B", 0.5), (6, 9, "A"), (12, 14, "D"))
    assert relabel([before], {"A": "B", "B": "A", "C": None}) == [after]


def test_mentions_that_become_the_same_merge():
    assert relabel([marked((0, 5, "A"), (0, 5, "B"))], {"A": "B"}) == [marked((0, 5, "B"))]


def test_a_misspelt_label_is_refused():
    with pytest.raises(OrthnerError, match=r"'gene'.*Choose from 'Gene'"):
        check_label_map({"gene": None}, ["Gene"])
