import gzip
import hashlib
import os
import shutil
import socket
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from keras_orthner import OrthnerError
from train.corpora import load_corpus, load_extra_corpus
from train.data.downloads import PinnedFile, fetch

CONTENT = b"gout\tB-Disease\n"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """An empty cache, and a loopback mirror that serves the folder returned."""
    folder = tmp_path / "site"
    (folder / "tiny").mkdir(parents=True)
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "cache"))
    for variable in ("ORTHNER_DATA", "ORTHNER_EXTRA_DATA"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        monkeypatch.setenv("ORTHNER_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder
        server.shutdown()


@pytest.fixture
def file(site, monkeypatch):
    """A file whose own address is on the loopback server."""
    url = os.environ["ORTHNER_MIRROR"] + "upstream.tsv"
    monkeypatch.delenv("ORTHNER_MIRROR")
    return PinnedFile("tiny/train.tsv", url, hashlib.sha256(CONTENT).hexdigest(), "ORTHNER_DATA")


def test_a_file_is_downloaded_once(site, file, tmp_path):
    (site / "upstream.tsv").write_bytes(CONTENT)
    path = fetch(file)
    (site / "upstream.tsv").unlink()
    assert fetch(file) == path
    assert path.is_relative_to(tmp_path / "cache")
    assert path.read_bytes() == CONTENT


def test_a_damaged_cache_is_mended(site, file):
    (site / "upstream.tsv").write_bytes(CONTENT)
    fetch(file).write_bytes(b"gou")
    assert fetch(file).read_bytes() == CONTENT


def test_a_wrong_download_is_not_kept(site, file, tmp_path):
    (site / "upstream.tsv").write_bytes(b"<html>Sign in</html>")
    with pytest.raises(OrthnerError, match=r"SHA-256.*set ORTHNER_DATA"):
        fetch(file)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_file_that_the_server_lacks(site):
    with pytest.raises(OrthnerError, match=r"CRAFT/train\.tsv: .*404.*ORTHNER_EXTRA_DATA"):
        load_extra_corpus("CRAFT")


def test_no_network(site, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ORTHNER_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(OrthnerError, match=r"connection failed\. Check .*ORTHNER_DATA"):
            load_corpus("ncbi")


def test_a_cache_that_cannot_be_written(site, file, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(OrthnerError, match=r"cannot be written.*ORTHNER_DATA"):
        fetch(file)


def test_a_real_corpus_downloads_from_a_mirror(site, shared):
    (site / "ncbi").symlink_to(shared / "corpora" / "ncbi")
    assert len(load_corpus("ncbi").test) == 100


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("other.tsv", CONTENT, "no such file. Point ORTHNER_DATA"),
        ("train.tsv", CONTENT + b"\n", "SHA-256.*Replace it"),
        ("train.tsv.gz", gzip.compress(b"other", mtime=0), "SHA-256.*Replace it"),
        ("train.tsv.gz", gzip.compress(CONTENT, mtime=0)[:-9], "not a whole gzip file"),
    ],
    ids=["missing", "changed", "changed and packed", "cut short"],
)
def test_a_named_folder_is_checked_and_never_bypassed(
    site, file, monkeypatch, name, content, message
):
    (site / "upstream.tsv").write_bytes(CONTENT)
    (site / "tiny" / name).write_bytes(content)
    monkeypatch.setenv("ORTHNER_DATA", str(site))
    with pytest.raises(OrthnerError, match=message):
        fetch(file)


def test_a_zip_stays_packed(site, file, monkeypatch):
    with zipfile.ZipFile(site / "tiny/all.zip", "w") as archive:
        archive.writestr("train.tsv", CONTENT)
    packed = (site / "tiny/all.zip").read_bytes()
    (site / "upstream.tsv").write_bytes(packed)
    file = replace(file, name="tiny/all.zip", sha256=hashlib.sha256(packed).hexdigest())
    assert fetch(file).read_bytes() == packed
    monkeypatch.setenv("ORTHNER_DATA", str(site))
    assert fetch(file) == site / "tiny/all.zip"


def test_the_publisher_s_own_ncbi_training_file_is_accepted(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("ORTHNER_DATA", str(shared / "corpora"))
    pinned = load_corpus("ncbi")
    shutil.copytree(shared / "corpora/ncbi", tmp_path / "ncbi", copy_function=shutil.copyfile)
    path = tmp_path / "ncbi/NCBItrainset_corpus.txt"
    before = path.read_bytes()
    published = before.replace(b'" plus "  \t', b"  plus  \t")
    assert published != before
    path.write_bytes(published)
    monkeypatch.setenv("ORTHNER_DATA", str(tmp_path))
    assert load_corpus("ncbi") == pinned
    path.write_bytes(published.replace(b"D003294", b"D003295"))
    with pytest.raises(OrthnerError, match="SHA-256"):
        load_corpus("ncbi")
