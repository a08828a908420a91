import gzip

import numpy as np
import pytest

from keras_orthner import OrthnerError
from train.embeddings.files import read_vectors


def floats(*values):
    return np.array(values, "<f4").tobytes()


@pytest.fixture
def read(tmp_path):
    def read(content, name="vectors", **options):
        (tmp_path / name).write_bytes(content)
        vectors = read_vectors(tmp_path / name, **options)
        return dict(zip(vectors.words, vectors.restored().round(2).tolist(), strict=True))

    return read


SAME = {
    "GloVe": b"gout 0.1 0.2\n",
    "word2vec": b"1 2\ngout 0.1 0.2 \n",
    "saved on Windows": b"\xef\xbb\xbf1 2\r\nGout 0.1 0.2\r\n\r\n",
    "tabs": b"1 2\ngout\t0.1\t0.2",
    "no-break space in the first word": "2 2\na\u00a0b 1 1\ngout 0.1 0.2\n".encode(),
    "binary": b"1 2\ngout " + floats(0.1, 0.2),
}


@pytest.mark.parametrize("content", SAME.values(), ids=list(SAME))
def test_every_format_gives_the_same_vector(read, content):
    assert read(content)["gout"] == pytest.approx([0.1, 0.2])
    assert read(gzip.compress(content), "vectors.gz") == read(content)


def test_words_may_hold_spaces(read):
    vectors = read("gout 0.1 0.2\n.\u00a0. 0.3 0.4\nin vivo 0.5 0.6\n".encode())
    assert list(vectors) == ["gout", ".\u00a0.", "in vivo"]
    assert vectors["in vivo"] == pytest.approx([0.5, 0.6])


@pytest.mark.parametrize("newline", [b"", b"\n"])
def test_a_binary_word_that_is_cut_inside_a_character(read, newline):
    # The first vector's bytes hold a newline and a space.
    rows = [(b"gout", b"\n 1?\x00\x00\x80?"), (b"caf\xc3", floats(3, 4)), (b"flu", floats(-1, 1))]
    vectors = read(b"3 2\n" + b"".join(word + b" " + values + newline for word, values in rows))
    assert vectors["gout"] == pytest.approx([0.69, 1])
    assert vectors["flu"] == [-1, 1]


def test_only_common_and_wanted_words_are_kept(read):
    content = b"The 1 1\nthe 2 2\nof 3 3\nrare 4 4\ngout 5 5\n"
    assert read(content, wanted={"gout"}, common=2) == {"the": [1, 1], "of": [3, 3], "gout": [5, 5]}


FAULTS = {
    "short row": (b"a 0.1 0.2\nb 0.3\n", "vectors:2: expected 2 numbers, found 1"),
    "short phrase": (b"a 0.1 0.2\nin vivo 0.3\n", "vectors:2: expected 2 numbers, found 1"),
    "short first row": (b"1 3\na 0.1 0.2\n", "vectors:2: expected 3 numbers, found 2"),
    "long row": (b"a 0.1 0.2\nb 0.3 0.4 0.5\n", "vectors:2: expected 2 numbers, found 3"),
    "not finite": (b"a 0.1 0.2\nb 0.3 nan\n", "vectors:2: the vector of 'b' is not all numbers"),
    "cut short": (b"2 2\na " + floats(1, 2) + b"b " + floats(1), "gives 2 words, and 1 follow"),
    "prose": (b"Gout is painful.\n", "vectors:1: this is neither a header"),
    "empty": (b"", "vectors:1: this is neither a header"),
}


@pytest.mark.parametrize(("content", "message"), FAULTS.values(), ids=list(FAULTS))
def test_a_fault_is_named(read, content, message):
    with pytest.raises(OrthnerError, match=message):
        read(content)
