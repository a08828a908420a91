import os
import subprocess
import sys

import pytest

NOISY_TENSORFLOW = r"""
import logging, os
os.write(2, b"WARNING: All log messages before absl::InitializeLog() is called are written\n")
os.write(2, b"I0000 00:00:1700000000.299365    6392 port.cc:153] oneDNN is on.\n")
os.write(2, b"from another thread\n")
get_logger = logging.getLogger
"""
SCRIPT = """
from keras_orthner.runtime import import_tensorflow
import_tensorflow()
raise SystemExit("afterwards")
"""


@pytest.mark.parametrize(("level", "lines"), [("3", 2), ("0", 4)])
def test_only_native_logs_are_hidden_and_only_by_default(tmp_path, level, lines):
    (tmp_path / "tensorflow.py").write_text(NOISY_TENSORFLOW)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "TF_CPP_MIN_LOG_LEVEL": level}
    result = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True)
    shown = result.stderr.decode().splitlines()
    assert (len(shown), shown[-2:]) == (lines, ["from another thread", "afterwards"])


@pytest.mark.parametrize(
    ("to_tag", "chosen", "expected"),
    [(True, None, "0 None"), (True, "1", "1 1"), (False, None, "None None")],
)
def test_onednn_is_off_only_to_tag_and_unless_chosen(
    tmp_path, monkeypatch, to_tag, chosen, expected
):
    show = "import os; print(os.environ.get('TF_ENABLE_ONEDNN_OPTS'))\n"
    (tmp_path / "tensorflow.py").write_text(show + "from logging import getLogger as get_logger")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("TF_ENABLE_ONEDNN_OPTS", raising=False)
    if chosen:
        monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", chosen)
    script = f"from keras_orthner import runtime; runtime.import_tensorflow(to_tag={to_tag})\n"
    shown = subprocess.check_output([sys.executable, "-c", script + show], text=True)
    assert shown.split() == expected.split()
