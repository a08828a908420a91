"""A program written against a release keeps working."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import run_module

READING = "--from --encoding --text-column --id-column"
TAGGING = f"{READING} --min-score --labels --to --output"
FLAGS = {
    "keras_orthner tag": f"{TAGGING} --model --threads --text",
    "keras_orthner convert": f"{READING} --to --output",
    "keras_orthner evaluate": f"{READING} --model --predictions --map --json --html",
    "export.saved_model": "--to",
    "serving.client": f"{TAGGING} --text --target --model_name --model_version --version_label",
    "serving.server": "--model_base_path --model_name --port --rest_api_port",
    "serving.spark": f"{TAGGING} --model --threads --master",
    "train.fit": f"{READING} --corpus --train --dev --test --output --recipe --architecture "
    "--vectors --epochs --seed --init --map --resume --threads",
    "train.pretrain": "--output --vectors --lexicons --text --threads",
    "train.reproduce": "--output --threads",
    "train.vectors": f"{READING} --output --size --epochs --min-count --without-held-out --seed",
}


def test_a_program_of_the_first_release(release):
    program = Path(__file__).with_name("release_program.py")
    printed = subprocess.check_output([sys.executable, program, "run", "out.jsonl"], text=True)
    assert printed.splitlines() == ["Chemical Cisplatin", "Disease ovarian cancer"]


@pytest.mark.parametrize("command", FLAGS)
def test_its_commands_keep_their_flags(command):
    offered = re.findall(r"--[\w-]+", run_module(*command.split(), "--help", check=True).stdout)
    assert set(FLAGS[command].split()) <= set(offered)
