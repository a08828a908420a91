"""`python -m train.pretrain`, from vectors to the last stage, on the sample corpus."""

import gzip
import json

import pytest

from export.contents import read_trained
from keras_orthner import Tagger
from keras_orthner.stored import find_export
from tests.support import run_module
from train.distill.sources import LABELS


def test_it_makes_a_model_and_a_repeat_trains_nothing(tmp_path):
    pytest.importorskip("gensim")
    for label, name in {"disease": "zorbitis", "gene": "ZORB1", "chemical": "zorbumab"}.items():
        (tmp_path / f"{label}.tsv.gz").write_bytes(gzip.compress(f"{name}\tX:1\n".encode()))
    (tmp_path / "text.txt").write_text("Your child may get asthma.\nHe took warfarin daily.\n")
    command = ["--corpora", "sample", "--lexicons", ".", "--text", "text.txt", "--epochs", 1]
    command += ["--threads", 1, "--output", "made"]
    first = run_module("train.pretrain", *command, cwd=tmp_path, check=True)
    assert first.stdout == "The model is made/final/export/1\n"

    final = tmp_path / "made/final"
    assert Tagger.load(final).labels == LABELS
    assert "zorbumab" in read_trained(find_export(final)).vocabularies.words
    parts = json.loads((final / "config.json").read_text())["data"]["train"]
    assert {part["name"]: part["documents"] for part in parts}["plain sentences"] == 2

    again = run_module("train.pretrain", *command, cwd=tmp_path, check=True)
    assert again.stdout == first.stdout and "epoch" not in again.stderr
