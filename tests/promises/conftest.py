import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The working folder, with all that `write_release_files.py` had release 0.1 write."""
    with tarfile.open(Path(__file__).with_name("release-0.1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path
