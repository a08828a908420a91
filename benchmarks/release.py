"""The first release, which the speed benchmark measures today's code against."""

from __future__ import annotations

import subprocess
from pathlib import Path

from benchmarks.processes import ROOT, ask
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.files import whole_folder

COMMIT = "ea30894"
PRETRAINED = Path("keras_orthner", "pretrained", "1")


def checkout() -> Path:
    folder = ROOT / "runs" / COMMIT
    if not folder.exists():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
        if archive.returncode:
            raise OrthnerError(f"Commit {COMMIT} is not here. Run this in a whole git clone.")
        with whole_folder(folder) as draft:
            subprocess.run(["tar", "-x", "-C", draft], input=archive.stdout, check=True)
    return folder


def export_again(base: Path) -> Path:
    """Its pretrained weights, in an export of today's."""
    ask("exporting", model=checkout() / PRETRAINED, base=base)
    return base / "1"
