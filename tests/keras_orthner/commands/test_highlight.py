import json
import os
import pty
import re
import subprocess
import sys

import pytest

from tests.support import run_module

TEXT = "BRCA2 deficiency \x1b[2J\x9b\r\u202e"
ROW = json.dumps(
    {
        "id": "a\x07",
        "text": TEXT,
        "entities": [
            {"start": 0, "end": 5, "label": "Gene", "score": 0.987},
            {"start": 0, "end": 16, "label": "Disease"},
        ],
        "passages": [{"start": 0, "end": 16}],
    }
)
SHOWN = "# a\\u0007\n[[BRCA2]{Gene 0.99} deficiency]{Disease} \n\\u001b[2J\\u009b\\u000d\\u202e\n"


def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    command = [sys.executable, "-m", "keras_orthner", "convert", *arguments]
    with os.fdopen(ours, "rb", buffering=0) as screen:
        try:
            subprocess.run(command, input=ROW.encode(), stdout=theirs, env=env, check=True)
            os.write(theirs, b"\0")
            shown = b""
            while not shown.endswith(b"\0"):
                shown += screen.read(4096)
        finally:
            os.close(theirs)
    return shown[:-1].decode().replace("\r\n", "\n")


def test_a_pipe_gets_no_colour():
    assert run_module("keras_orthner", "convert", "--to", "highlight", input=ROW).stdout == SHOWN


def test_a_terminal_gets_the_same_in_colour():
    plain, colours = re.subn(r"\x1b\[[\d;]+m", "", on_terminal("--to", "highlight"))
    assert plain == SHOWN
    assert colours


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_turned_off(variables):
    assert on_terminal("--to", "highlight", **variables) == SHOWN


def test_other_formats_send_a_terminal_no_control_characters():
    assert "\\u001b[2J\\u009b" in on_terminal("--to", "pubtator")
    assert json.loads(on_terminal())["text"] == TEXT
