import io
import re
import sys

from keras_orthner.commands import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_log_gets_whole_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    meter = progress.Progress(2, 998)
    meter.advance(749, 10)
    meter.say("failed: a")
    meter.close()
    *_, line, fault = capsys.readouterr().err.splitlines()
    assert re.fullmatch(r"75% 1 of 2 files, [\d,]+ documents a second, [\d:]+ left", line)
    assert fault == "failed: a"


def test_a_terminal_gets_a_bar_that_makes_way_for_faults(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    meter = progress.Progress(2, 998)
    meter.advance(749, 10)
    meter.say("failed: a")
    assert re.search(r"\rfailed: a\n\r 75% 1 of 2 files, .* left \|", sys.stderr.getvalue())
    meter.close()
