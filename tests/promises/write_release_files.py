"""Writes `release-0.1.tar.xz`. It runs on that release alone, from a checkout of ea30894:

PYTHONPATH=CHECKOUT python write_release_files.py OUTPUT.tar.xz
"""

import os
import shutil
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

from keras_orthner.commands.main import main as orthner
from keras_orthner.settings import Sizes
from train import fit, recipes, runs

NOTES = {
    "a.txt": "Aspirin eased her asthma. BRCA1 is mutated in breast cancer.",
    "b.txt": "Sjo\u0308gren's syndrome and cystic \ufb01brosis were treated with metho-\ntrexate.",
}
TRAIN = ["--corpus", "sample", "--vectors", "none", "--threads", "1"]


def stop(*_):
    raise KeyboardInterrupt


def write():
    tiny = Sizes(word=8, character=6, char_filters=12, orth_word=4, orth_char_filters=4, units=10)
    recipes.RECIPES["default"] = replace(recipes.RECIPES["default"], sizes=tiny, learning_rate=0.03)
    fit.main([*TRAIN, "--epochs", "20", "--output", "run"])

    Path("notes").mkdir()
    for name, text in NOTES.items():
        Path("notes", name).write_text(text, encoding="utf-8")
    orthner(["tag", "notes", "--model", "run", "--output", "tagged.jsonl"])
    orthner(["tag", "notes/a.txt", "--model", "run", "--output", "bulk/"])
    orthner(["tag", "notes/a.txt", "--output", "bulk-pretrained/"])

    from train import training

    training._save = stop  # after the last checkpoint
    fit.main([*TRAIN, "--epochs", "2", "--output", "unfinished-run"])
    for run in ("run", "unfinished-run"):
        shutil.rmtree(Path(run, runs.LOGS))  # their names hold the machine's


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write()
        with tarfile.open(output, "w:xz") as archive:
            for path in sorted(Path().iterdir()):
                archive.add(path)
