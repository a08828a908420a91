import pytest

from keras_orthner import Tagger
from keras_orthner.commands.main import main


@pytest.fixture(scope="session")
def tagger(sample_run):
    with Tagger.load(sample_run, threads=2) as tagger:
        yield tagger


@pytest.fixture
def tag(sample_run, tagger, capsys, monkeypatch, tmp_path):
    """Run `orthner tag` in this process and in tmp_path, and return its standard error.

    Every run gets the one real Tagger, since loading it takes longer than the rest of a test.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Tagger, "load", lambda *_, **__: tagger)
    monkeypatch.setattr(Tagger, "close", lambda _: None)

    def tag(*arguments, status=0):
        command = ["tag", "--model", sample_run, "--threads", 2, *arguments]
        result, printed = main(list(map(str, command))), capsys.readouterr()
        assert (result, printed.out) == (status, ""), printed.err
        assert status != 2 or printed.err.count("\n") == 1
        return printed.err

    return tag
