import gzip

import pytest
from train.data.name_lists import read_names

from keras_orthner import OrthnerError


def test_each_name_that_an_author_might_write_is_one_mention(tmp_path):
    lines = [
        "gout\tD:1",
        "gout\tD:2",
        "lung cancer\tD:3",
        "cancer, lung\tD:3",
        "tumor of lung\tD:3",
    ]
    (tmp_path / "disease.tsv.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    assert [name.entities[0][:4] for name in read_names(tmp_path, ["Disease"])] == [
        (0, 4, "Disease", "gout"),
        (0, 11, "Disease", "lung cancer"),
    ]


def test_a_missing_list_is_named(tmp_path):
    with pytest.raises(OrthnerError, match=r"gene\.tsv\.gz"):
        read_names(tmp_path, ["Gene"])
