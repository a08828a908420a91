import pytest

from tests.support import assert_one_line_error, run_module
from train.embeddings.files import read_vectors


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("Cisplatin\u2013induced GOUT hurts.\n" * 5 + "Once\n", encoding="utf-8")
    return path


def test_vectors_are_of_the_models_own_tokens(text, tmp_path):
    pytest.importorskip("gensim")
    output = tmp_path / "vectors.bin"
    run_module("train.vectors", text, "--output", output, "--size", 4, "--epochs", 1, check=True)
    vectors = read_vectors(output)
    assert sorted(vectors.words) == ["-", ".", "cisplatin", "gout", "hurts", "induced"]
    assert vectors.values.shape == (6, 4)


def test_no_file_is_overwritten(text):
    assert_one_line_error(run_module("train.vectors", text, "--output", text), "exists")
