"""Keras 2 and Keras 3, each in a Python of its own."""

import os
import subprocess
from importlib.metadata import version

import numpy as np
import pytest

from export.contents import read_trained
from keras_orthner import Tagger
from keras_orthner.stored import find_export
from tests.support import ROOT

TEXT = "Aspirin eased gout, and BRCA1 mutations cause breast cancer."
OPEN_AND_TAG = f"""
import sys, keras, keras_orthner.model
from keras_orthner import Tagger
assert keras.models.load_model(sys.argv[1] + "/model.keras").get_layer("crf_0").units == 13
for run in sys.argv[1:]:
    for engine in ("numpy", "tensorflow"):
        print([e[:3] for e in Tagger.load(run, engine=engine).tag([{TEXT!r}])[0].entities])
"""


@pytest.fixture(scope="module")
def other():
    if not (python := os.environ.get("ORTHNER_OTHER_PYTHON")):
        pytest.skip("ORTHNER_OTHER_PYTHON names no Python with the other Keras; .ci/run makes one")

    def run(*arguments):
        result = subprocess.run(
            [python, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    theirs = run("-c", "from importlib.metadata import version; print(version('keras'))").stdout
    assert theirs[0] != version("keras")[0]
    return run


def test_the_model_passes_its_tests_there(other):
    checkpoint = "tests/train/loop/test_run.py::test_a_checkpoint_has_one_order_with_any_keras"
    other("-m", "pytest", "-p", "no:cacheprovider", "tests/keras_orthner/model", checkpoint)


def test_a_run_from_here_is_trained_on_there_and_both_tag_on_both(other, sample_run, tmp_path):
    run = tmp_path / "run"
    options = ("--corpus", "sample", "--epochs", 1, "--threads", 1, "--output", run)
    assert "Warning" not in other("-m", "train.fit", *options, "--init", sample_run).stderr
    assert "loss" in other("-m", "tensorboard.main", "--inspect", "--logdir", run).stdout
    before, after = (read_trained(find_export(r)).weights for r in (sample_run, run))
    assert 0 < np.abs(after["forward_kernel"] - before["forward_kernel"]).max() < 0.1

    here = [[e[:3] for e in Tagger.load(r).tag([TEXT])[0].entities] for r in (run, sample_run)]
    assert all(here)
    there = other("-c", OPEN_AND_TAG, run, sample_run).stdout.splitlines()
    assert there == [str(mentions) for mentions in here for _ in range(2)]
