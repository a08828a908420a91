from pathlib import Path

import pytest

from keras_orthner.commands.main import main
from tests.linking import isolate


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def lab():
    """A list with a label and an id of its own, and a name that is to be linked."""
    rows = "name,label,id\nzorblix,Reagent,LAB:1\ngout,Disease,LAB:2\nasthma,Disease,\n"
    Path("lab.csv").write_text(rows, encoding="utf-8")
    return "lab.csv"


@pytest.fixture
def orthner(capsys):
    def call(*arguments, status=0):
        result, printed = main(list(map(str, arguments))), capsys.readouterr()
        assert result == status, printed.err
        return printed.out or printed.err

    return call
