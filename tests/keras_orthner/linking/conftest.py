import pytest

from keras_orthner import Linker
from keras_orthner.commands.main import main
from tests.linking import isolate


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def linker(tmp_path_factory):
    """With only what it ships with."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("cache"))
        return Linker.load()


@pytest.fixture
def orthner(capsys):
    def call(*arguments, status=0):
        result, printed = main(list(map(str, arguments))), capsys.readouterr()
        assert result == status, printed.err
        assert status != 2 or printed.err.splitlines()[-1].startswith("error: ")
        return printed

    return call
