import pytest

from keras_orthner.commands.shell import run, say
from keras_orthner.errors import OrthnerError


def test_say_spells_out_every_control_character_but_newline(capsys):
    say("a\x1b[2J\x9b\r\t\u202eβ\nb")
    assert capsys.readouterr().err == "a\\u001b[2J\\u009b\\u000d\\u0009\\u202eβ\nb\n"


@pytest.mark.parametrize(
    "error", [OrthnerError("a\x1b\nb: gone."), FileNotFoundError(2, "gone", "a\x1b\nb")]
)
def test_an_error_is_one_harmless_line(capsys, error):
    def command():
        raise error

    assert run(command) == 2
    assert capsys.readouterr().err == "error: a\\u001b b: gone.\n"
