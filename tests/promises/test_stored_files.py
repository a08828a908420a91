"""What users stored with a release opens, whole, in every later one."""

import json
import re
import subprocess
from dataclasses import replace

import pytest

from keras_orthner import Tagger
from keras_orthner.formats import read_documents, write_documents
from keras_orthner.stored import read_description
from tests.support import ROOT, assert_one_line_error, run_module


def assert_tags_as_the_release_did(model):
    stored = list(read_documents(["tagged.jsonl"]))
    with Tagger.load(model) as tagger:
        for found, wanted in zip(tagger.tag(stored), stored, strict=True):
            assert [e[:4] for e in found.entities] == [e[:4] for e in wanted.entities] != []
            scores = [entity.score for entity in wanted.entities]
            assert [entity.score for entity in found.entities] == pytest.approx(scores, abs=1e-4)


def test_a_run_tags_and_is_published(release):
    run_module("export.saved_model", "run", "--to", "base", check=True)
    for model in ("run", "base"):
        assert_tags_as_the_release_did(model)


def test_a_run_takes_terms(release):
    (release / "a.csv").write_text("name,label\nzorblix,Reagent\n", encoding="utf-8")
    with Tagger.load("run", terms=["a.csv"]) as tagger:
        [document] = tagger.tag(["We used zor-\nblix."], labels=["Reagent"])
    assert [entity[:2] for entity in document.entities] == [(8, 17)]


def test_json_lines_are_read_and_written_unchanged(release):
    write_documents(read_documents(["tagged.jsonl"]), "again.jsonl")
    assert (release / "again.jsonl").read_bytes() == (release / "tagged.jsonl").read_bytes()


def test_the_keras_model_opens_with_its_weights(release):
    pytest.importorskip("tensorflow_addons", reason="the release wrote it with Keras 2")
    import keras

    import keras_orthner.model  # noqa: F401

    model = keras.models.load_model("run/model.keras")
    assert sorted(model.input_names) == ["char", "orth_char", "orth_word", "word"]
    assert model.get_layer("crf_0").chain_kernel.numpy().any()  # it starts at zero


def test_a_run_is_fine_tuned(release):
    arguments = ("--corpus", "sample", "--epochs", 1, "--threads", 1, "--output", "tuned")
    run_module("train.fit", *arguments, "--init", "run", check=True)
    before, after = (
        json.loads((release / r / "metrics.json").read_text()) for r in ("run", "tuned")
    )
    assert read_description(release / "tuned/export/1")["text_rules_version"] == 1
    assert after["dev"]["f1"] > before["dev"]["f1"] - 10 > 20


def test_an_unfinished_run_resumes(release, monkeypatch, capsys):
    from keras_orthner.settings import Sizes
    from train import fit, recipes

    stored = json.loads((release / "unfinished-run/config.json").read_text())["recipe"]
    tiny = {"sizes": Sizes(**stored["sizes"]), "learning_rate": stored["learning_rate"]}
    monkeypatch.setitem(recipes.RECIPES, "default", replace(recipes.RECIPES["default"], **tiny))
    command = "--corpus sample --vectors none --epochs 2 --output unfinished-run --resume"
    assert fit.main(command.split()) == 0
    assert "Resuming after epoch 2" in capsys.readouterr().err
    assert Tagger.load("unfinished-run").labels == ("Chemical", "Disease", "Gene")
    assert read_description(release / "unfinished-run/export/1")["text_rules_version"] == 1


def test_a_half_finished_bulk_folder_resumes(release):
    finished = {path: path.read_bytes() for path in (release / "bulk").glob("*.jsonl")}
    command = ("tag", "notes/a.txt", "notes/b.txt", "--model", "run", "--output", "bulk/")
    result = run_module("keras_orthner", *command, check=True)
    assert "1 tagged, 1 finished earlier" in result.stderr
    assert finished and all(path.read_bytes() == content for path, content in finished.items())
    found, wanted = (list(read_documents([path])) for path in ("bulk", "tagged.jsonl"))
    assert [[e[:4] for e in d.entities] for d in found] == [
        [e[:4] for e in d.entities] for d in wanted
    ]


def test_a_folder_of_the_old_pretrained_model_is_finished_as_the_refusal_says(release):
    command = ("keras_orthner", "tag", "notes/a.txt", "notes/b.txt", "--output", "bulk-pretrained/")
    finished = (release / "bulk-pretrained/a.jsonl").read_bytes()
    refusal = run_module(*command)
    assert_one_line_error(refusal, "release 0.1's pretrained model")
    assert not (release / "bulk-pretrained/b.jsonl").exists()

    if subprocess.run(["git", "cat-file", "-e", "ea30894"], cwd=ROOT).returncode:
        pytest.skip("this is no whole git clone")
    fetching, option = re.findall("`(.*?)`", refusal.stderr)
    subprocess.run(fetching.replace("git", f"git -C '{ROOT}'", 1), shell=True, check=True)
    result = run_module(*command, *option.split(), check=True)
    assert "1 tagged, 1 finished earlier" in result.stderr
    assert (release / "bulk-pretrained/a.jsonl").read_bytes() == finished
