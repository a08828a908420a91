"""Runs the examples of docs/reuse.md, as they are written there."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.serving.harness import scores, spans
from tests.support import ROOT

PAGE = (ROOT / "docs" / "reuse.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"^## ([^\n]+)\n.*?^```(?:python|sh)\n(.*?)^```", PAGE, re.M | re.S))
TEXT = "BRCA1 mutations cause breast cancer."
WITHOUT_US = """import sys
sys.modules.update(
    dict.fromkeys(["keras_orthner", "train", "export", "serving", "tensorflow_addons"])
)
"""


@pytest.fixture
def run(sample_run, tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "ncbi").symlink_to(sample_run.absolute())

    def run(script, shell=(sys.executable, "-c")):
        environment = {**os.environ, "PYTHONUTF8": "1"}
        result = subprocess.run(
            [*shell, script], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    return run


def printed(documents):
    assert scores(documents)
    return [" ".join(map(str, span)) for found in spans(documents) for span in found]


def test_every_example_has_a_test_here():
    assert len(EXAMPLES) == len(re.findall("^```(?:python|sh)$", PAGE, re.M)) == 6


def test_plain_tensorflow(run, local):
    texts = [
        "Sjo\u0308gren  \ufb01brosis in \u0130zmir: TNF-\u03b1\u00a0rose.",
        "\U0001d6fd cells in diabetes",
        *["", " \t\n", "gout", " ", ""],
        TEXT,
    ]
    example = EXAMPLES["Plain TensorFlow"].replace(json.dumps([TEXT]), ascii(texts))
    assert run(WITHOUT_US + example) == printed(local.tag(texts))


def test_generated_stubs(run, local, server):
    example = EXAMPLES["A gRPC client of generated stubs"]
    assert "127.0.0.1:8500" in example
    example = example.replace("127.0.0.1:8500", server.target)
    assert run(WITHOUT_US + example) == printed(local.tag([TEXT]))


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl(run, local, server):
    assert "127.0.0.1:8501" in EXAMPLES["curl"]
    example = EXAMPLES["curl"].replace(":8501", f":{server.rest_port}")
    (row,) = json.loads("".join(run(example, ("sh", "-c"))))["predictions"]
    mentions = zip(row["start"], row["end"], row["label"], row["mention"], strict=True)
    assert [" ".join(map(str, mention)) for mention in mentions] == printed(local.tag([TEXT]))


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_for_documents(run, local, embedded):
    assert "127.0.0.1:8501" in EXAMPLES["curl for documents"]
    example = EXAMPLES["curl for documents"].replace(":8501", f":{embedded.rest_port}")
    (line,) = run(example, ("sh", "-c"))
    found = ["{start} {end} {label} {text}".format(**e) for e in json.loads(line)["entities"]]
    assert found == printed(local.tag([TEXT], labels=["Disease"]))


def test_frozen_encoder(run):
    assert run(WITHOUT_US + EXAMPLES["A frozen encoder under a new Keras head"]) == ["[1, 1, 0, 0]"]


def test_keras_model(run):
    assert run(EXAMPLES["The Keras model"]) == ["['char', 'orth_char', 'orth_word', 'word']"]
