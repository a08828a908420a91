"""Saves a plot so that equal data gives equal bytes, since plots are committed."""

from __future__ import annotations

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from keras_orthner.formats.files import whole_file


def write_svg(figure: Figure, path: Path) -> None:
    with (
        matplotlib.rc_context({"svg.hashsalt": "orthner", "svg.fonttype": "none"}),
        whole_file(path) as file,
    ):
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
