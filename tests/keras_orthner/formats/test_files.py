import gzip

import pytest

from keras_orthner import Document, OrthnerError
from keras_orthner.formats import write_documents
from keras_orthner.formats.registry import WRITABLE

GOUT = [Document("1", "gout")]


def interrupted():
    yield from GOUT
    raise KeyboardInterrupt


@pytest.mark.parametrize("format", WRITABLE)
def test_a_failure_leaves_nothing(tmp_path, format):
    with pytest.raises(KeyboardInterrupt):
        write_documents(interrupted(), tmp_path / "out", format=format)
    assert list(tmp_path.iterdir()) == []


def test_an_old_file_outlives_a_failure_and_keeps_its_mode_and_links(tmp_path):
    old, link = tmp_path / "old", tmp_path / "link"
    old.write_text("old")
    old.chmod(0o600)
    link.symlink_to(old)
    with pytest.raises(KeyboardInterrupt):
        write_documents(interrupted(), link)
    assert old.read_text() == "old"
    write_documents(GOUT, link)
    assert "gout" in old.read_text()
    assert link.is_symlink()
    assert old.stat().st_mode & 0o777 == 0o600


def test_a_folder_with_files_is_never_replaced(tmp_path):
    (tmp_path / "1.ann").write_text("a week's work")
    with pytest.raises(OrthnerError, match="not an empty folder"):
        write_documents(GOUT, tmp_path, format="brat")


def test_gz_is_compressed_in_the_format_of_the_inner_extension(tmp_path):
    path = tmp_path / "new" / "a.pubtator.gz"
    write_documents(GOUT, path)
    assert gzip.decompress(path.read_bytes()) == b"1|t|gout\n1|a|\n\n"


def test_a_read_only_file_is_never_replaced(tmp_path):
    path = tmp_path / "gold.jsonl"
    path.write_text("a week's work")
    path.chmod(0o444)
    with pytest.raises(OrthnerError, match="read-only"):
        write_documents(GOUT, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["a week's work"]
