"""`python -m train.fit`, as users run it."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from itertools import product

import numpy as np
import pytest

from export.contents import read_trained
from keras_orthner import Tagger
from keras_orthner.stored import find_export
from tests.support import assert_one_line_error, run_module

TEXT = "Aspirin eased gout, and BRCA1 mutations cause breast cancer."
NOTES = {
    "gout.txt": "Gout and gout hurt.",
    "gout.ann": "T1\tIllness 0 4\tGout\nT2\tIllness 9 13\tgout\nT3\tVerb 14 18\thurt\n",
    "flu.txt": "Flu, or flu, spreads.",
    "flu.ann": "T1\tIllness 0 3\tFlu\nT2\tIllness 8 11\tflu\n",
    "cold.txt": "A cold and a cold.",
    "cold.ann": "T1\tIllness 2 6\tcold\nT2\tIllness 13 17\tcold\n",
}


def test_tensorboard_opens_the_logs(sample_run):
    result = run_module("tensorboard.main", "--inspect", "--logdir", sample_run, check=True)
    assert "dev_f1" in result.stdout


def test_a_run_is_whole_and_has_learnt(sample_run):
    files = {path.name for path in sample_run.iterdir()}
    assert files == {"config.json", "metrics.json", "model.keras", "export", "logs"}
    assert list((sample_run / "logs").glob("events.out.tfevents.*"))
    assert json.loads((sample_run / "config.json").read_text())["format_version"] == 2
    metrics = json.loads((sample_run / "metrics.json").read_text())
    assert metrics["test"]["f1"] > 70
    assert metrics["train_tokens_per_second"] > 0
    # The export holds the best epoch, and scores as that epoch did.
    best = max(epoch["dev_f1"] for epoch in metrics["history"])
    assert metrics["dev"]["f1"] == pytest.approx(best)


def test_a_moved_run_answers_alike_in_a_new_process(sample_run, tmp_path):
    moved = shutil.copytree(sample_run, tmp_path / "moved här")
    result = run_module("keras_orthner", "tag", "--model", moved, "--text", TEXT, check=True)
    assert result.stderr == ""
    (document,) = Tagger.load(sample_run).tag([TEXT])
    assert "breast cancer" in [entity.text for entity in document.entities]
    found = [tuple(entity.values()) for entity in json.loads(result.stdout)["entities"]]
    assert found == [(*e[:4], pytest.approx(e.score, abs=1e-4)) for e in document.entities]


def test_model_keras_holds_the_exports_weights(sample_run):
    import keras

    from keras_orthner.model.network import named_weights

    trained = read_trained(find_export(sample_run))
    model = keras.models.load_model(sample_run / "model.keras")
    assert set(model.input) == {"word", "char", "orth_word", "orth_char"}
    weights = {name: w.numpy() for name, w in named_weights(model, trained.config).items()}
    np.testing.assert_equal(weights, trained.weights)


def test_own_files_a_kill_and_one_seed(tmp_path):
    """One run is killed and resumed, under another hash seed. Without dropout's random state it
    cannot end as the unbroken one does, but up to the kill the two are equal."""
    (tmp_path / "notes").mkdir()
    for name, content in NOTES.items():
        (tmp_path / "notes" / name).write_text(content)
    (tmp_path / "vectors.txt").write_text("gout 0.1 0.2 0.3\nunused 0.3 0.2 0.1\n")
    arguments = [
        *("--train", tmp_path / "notes", "--map", "Illness=Disease", "Verb="),
        *("--vectors", tmp_path / "vectors.txt", "--recipe", "paper"),
        *("--epochs", "10", "--seed", "7", "--threads", "1"),
    ]
    whole, broken = tmp_path / "runs" / "notes", tmp_path / "broken"
    result = run_module(
        "train.fit", *arguments, cwd=tmp_path, env={"PYTHONHASHSEED": "1"}, check=True
    )
    assert "train: 2 documents; 4 Disease\ndev:   1 documents; 2 Disease\n" in result.stderr
    assert "Next: orthner tag --model runs/notes" in result.stdout

    arguments += ["--output", broken]
    command = [sys.executable, "-m", "train.fit", *arguments]
    environment = {**os.environ, "PYTHONHASHSEED": "2"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        while not (broken / "checkpoint" / "state.npz").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    with np.load(broken / "checkpoint" / "state.npz") as state:
        before = json.loads(str(state["history"]))

    assert_one_line_error(run_module("train.fit", *arguments), "unfinished run", "--resume")
    changed = run_module("train.fit", *arguments, "--resume", "--seed", "8")
    assert changed.returncode == 2
    assert "started with another seed" in changed.stderr
    result = run_module("train.fit", *arguments, "--resume", check=True)
    assert f"Resuming after epoch {len(before)}." in result.stderr

    unbroken, resumed = (json.loads((r / "metrics.json").read_text()) for r in (whole, broken))
    assert [epoch["epoch"] for epoch in resumed["history"]] == list(range(1, 11))
    assert resumed["history"][: len(before)] == before
    for got, wanted in zip(before, unbroken["history"], strict=False):
        assert (got["loss"], got["dev_f1"]) == (wanted["loss"], wanted["dev_f1"])
    first, second = (read_trained(find_export(run)) for run in (whole, broken))
    assert (first.vocabularies, first.config) == (second.vocabularies, second.config)
    assert first.config.labels == ("Disease",)
    assert "unused" in first.vocabularies.words


def test_a_few_sentences_add_a_label_and_leave_the_old_ones_as_they_were(tmp_path):
    parts = ["nucleus", "cytoplasm", "mitochondria", "membrane", "lysosomes", "ribosomes"]
    frames = ["BRCA1 moved to the {}.", "We stained the {} of each cell.", "In {}, p53 was lost."]
    with (tmp_path / "parts.jsonl").open("w") as file:
        for part, frame in product(parts, frames):
            print(json.dumps({"text": frame.format(part), "entities": [[part, "Part"]]}), file=file)
    arguments = ("--train", "parts.jsonl", "--init", "pretrained", "--threads", 1)
    printed = run_module("train.fit", *arguments, cwd=tmp_path, check=True).stdout
    assert "too small to mean much" in printed
    assert re.search(r"Disease +\d\d kept +0 lost +0 added", printed)

    old, new = Tagger.load(), Tagger.load(tmp_path / "runs/parts")
    assert new.labels == (*old.labels, "Part")
    texts = [TEXT, "Cisplatin was found in the cytosol on Monday."]
    for before, after in zip(old.tag(texts), new.tag(texts, labels=old.labels), strict=True):
        assert list(after.entities) == [
            (*e[:4], pytest.approx(e.score, abs=0.01)) for e in before.entities
        ]
    assert [e.text for d in new.tag(texts, labels=["Part"]) for e in d.entities] == ["cytosol"]


def test_training_all_weights_adds_a_label_and_keeps_the_old_ones(sample_run, tmp_path):
    rows = "Zebrafish\tB-Species\nlack\tO\nBRCA1\tO\n\n" * 4
    rows += "".join(f"{word}\tO\n" for word in TEXT.split())  # its diseases are not annotated
    (tmp_path / "fish.tsv").write_text(rows)
    arguments = ["--train", tmp_path / "fish.tsv", "--dev", tmp_path / "fish.tsv", "--epochs", 30]
    run = tmp_path / "run"
    arguments += ["--init", sample_run, "--tune", "all"]
    run_module("train.fit", *arguments, "--output", run, check=True)
    tagger = Tagger.load(run)
    assert tagger.labels == ("Chemical", "Disease", "Gene", "Species")
    fish, other = tagger.tag(["Zebrafish lack BRCA1", TEXT])
    assert {("Species", "Zebrafish"), ("Gene", "BRCA1")} <= {e[2:4] for e in fish.entities}
    assert ("Disease", "breast cancer") in {e[2:4] for e in other.entities}


def test_a_finished_run_is_never_overwritten(sample_run):
    for extra in ([], ["--resume"]):
        result = run_module("train.fit", "--corpus", "sample", "--output", sample_run, *extra)
        assert_one_line_error(result, "finished run", "--output")


MISTAKES = {
    "no data": ([], "--corpus --train is required"),
    "unknown corpus": (["--corpus", "nbci"], "'ncbi'"),
    "unknown architecture": (["--corpus", "sample", "--architecture", "bert"], "'cnn-bilstm'"),
    "no epochs": (["--corpus", "sample", "--epochs", "0"], "1 or more"),
    "missing vectors": (["--corpus", "sample", "--vectors", "x.bin"], "x.bin is not a file"),
    "missing model": (["--corpus", "sample", "--init", "x"], "x does not exist"),
    "nothing to tune": (["--corpus", "sample", "--tune", "new"], "goes with --init"),
    "misspelt label": (["--corpus", "sample", "--map", "gene="], "'Gene'"),
    "dev with a corpus": (["--corpus", "sample", "--dev", "notes.txt"], "go with --train"),
    "plain text": (["--train", "notes.txt"], "holds no annotations"),
    "another's folder": (["--corpus", "sample", "--output", "."], "exists and is no run"),
    "missing corpus": (["--corpus", "ncbi"], "ORTHNER_DATA"),
}


@pytest.mark.parametrize(("arguments", "message"), MISTAKES.values(), ids=list(MISTAKES))
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("Gout hurts.")
    result = run_module("train.fit", *arguments, cwd=tmp_path, env={"ORTHNER_DATA": str(tmp_path)})
    assert_one_line_error(result, message)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
