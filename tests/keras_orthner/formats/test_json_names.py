import json

import pytest

from keras_orthner import OrthnerError
from keras_orthner.formats import read_documents


def mentions(tmp_path, text, *entities):
    path = tmp_path / "named.jsonl"
    path.write_text(json.dumps({"text": text, "entities": entities}))
    [document] = read_documents([path])
    return [(entity.text, entity.label) for entity in document.entities]


def test_a_name_is_each_of_its_whole_occurrences(tmp_path):
    found = mentions(tmp_path, "Gout, gouty joints and gout.", ["gout", "Disease"])
    assert found == [("Gout", "Disease"), ("gout", "Disease")]


def test_case_tells_symbols_apart(tmp_path):
    named = ({"text": "WAS", "label": "Gene"}, ["flu", "Disease"])
    assert mentions(tmp_path, "Flu was WAS FLU", *named) == [("Flu", "Disease"), ("WAS", "Gene")]


def test_the_longer_name_wins_and_may_be_wrapped(tmp_path):
    named = (["cancer", "Disease"], ["breast cancer", "Disease"], [0, 1, "Other"])
    found = mentions(tmp_path, "A breast\ncancer is a cancer (Ca2+).", *named, ["Ca2+", "Ion"])
    assert [text for text, _ in found] == ["A", "breast\ncancer", "cancer", "Ca2+"]


def test_names_may_overlap_and_a_mention_with_offsets_is_not_doubled(tmp_path):
    named = (["lung cancer", "Disease"], ["cancer therapy", "Procedure"], [0, 11, "Disease"])
    found = mentions(tmp_path, "lung cancer therapy", *named)
    assert found == [("lung cancer", "Disease"), ("cancer therapy", "Procedure")]


@pytest.mark.parametrize("name", ["gout", " "])
def test_a_name_that_is_not_there_is_an_error(tmp_path, name):
    with pytest.raises(OrthnerError, match=r"named\.jsonl.*does not have .* as whole words"):
        mentions(tmp_path, "Gouty joints.", [name, "Disease"])
