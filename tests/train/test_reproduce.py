import json
import os
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from keras_orthner.errors import OrthnerError
from keras_orthner.scoring import Counts
from tests.support import assert_one_line_error, run_module
from train.corpora import load_corpus
from train.reproduction.fingerprints import settings_of
from train.reproduction.measuring import measure
from train.reproduction.results import unpack

OPTIONS = ["--corpus=sample", "--architecture=bilstm", "--epochs=2", "--vectors=none"]
KEPT = "docs/reproduction/paper/sample-bilstm-1.json"


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    """One cell, killed after its first epoch and then run again."""
    folder = tmp_path_factory.mktemp("reproduce")
    command = [sys.executable, "-m", "train.reproduce", *OPTIONS, "--threads=1"]
    before = []
    with subprocess.Popen(
        command, cwd=folder, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        for line in process.stderr:
            before.append(line)
            if line.startswith("epoch 1/2"):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL, before
    report_before = (folder / KEPT).with_name("report.md").read_text()
    after = run_module("train.reproduce", *OPTIONS, "--threads=1", cwd=folder, check=True)
    [run] = (folder / "runs/reproduce/paper").iterdir()
    kept = json.loads((folder / KEPT).read_bytes())
    return SimpleNamespace(
        folder=folder, before=before, report_before=report_before, after=after, run=run, kept=kept
    )


@pytest.fixture
def elsewhere(resumed, tmp_path):
    """The kept results, without the runs."""
    shutil.copytree(resumed.folder / "docs", tmp_path / "docs")
    return tmp_path


def test_time_is_estimated_first(resumed):
    assert resumed.before[0].startswith("Runs to do: 1. They will take about")


def test_killed_run_is_resumed(resumed):
    assert "Resuming after epoch" in resumed.after.stderr
    assert "epoch 1/2" not in resumed.after.stderr
    assert len(resumed.kept["dev_f1_by_epoch"]) == 2
    assert "sample-bilstm-1" not in resumed.report_before
    assert "sample-bilstm-1" in (resumed.folder / resumed.after.stdout.strip()).read_text()


def test_kept_result_spares_the_training_elsewhere(resumed, elsewhere):
    report = (elsewhere / KEPT).with_name("report.md")
    expected = report.read_text()
    report.unlink()
    run_module("train.reproduce", *OPTIONS, cwd=elsewhere, check=True)
    assert report.read_text() == expected
    assert not (elsewhere / "runs").exists()


def test_other_settings_are_refused(elsewhere):
    result = run_module("train.reproduce", *OPTIONS, "--epochs=3", cwd=elsewhere)
    assert_one_line_error(result, KEPT, "other settings (recipe)", "--results")
    assert not (elsewhere / "runs").exists()


def test_missing_vectors_leave_nothing(tmp_path):
    result = run_module("train.reproduce", "--corpus=sample", "--vectors=absent.bin", cwd=tmp_path)
    assert_one_line_error(result, "absent.bin")
    assert not list(tmp_path.iterdir())


def test_run_of_another_recipe_gives_no_result(resumed):
    settings = resumed.kept["settings"]
    planned = {**settings, "recipe": {**settings["recipe"], "batch_size": 1}}
    with pytest.raises(OrthnerError, match="recipe or the data changed"):
        measure(resumed.run, load_corpus("sample"), planned)


def test_counts_add_up_to_the_scores(sample_run):
    config = json.loads((sample_run / "config.json").read_bytes())
    corpus = load_corpus("sample")
    result = measure(sample_run, corpus, settings_of(config, "none", 1))
    documents, unseen = unpack(result.test_counts), sum(unpack(result.unseen_counts), Counts())
    assert [counts.gold for counts in documents] == [len(d.entities) for d in corpus.test]
    assert sum(documents, Counts()).f1 == result.test["f1"] > 0
    assert unseen.recall == result.unseen_recall
    assert 0 < unseen.gold < sum(documents, Counts()).gold
