"""`python -m benchmarks.plot`: F1 on ncbi against tagging speed, from speed.json."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from keras_orthner.commands.shell import Parser, run
from keras_orthner.errors import FileError
from train import runs
from train.reproduction.svg import write_svg

# Each published F1 is drawn at the speed of the measured system with the same kind of network.
_PUBLISHED = (
    ("bert", "BioBERT", 89.71),
    ("bert", "BERT-base", 85.63),
    ("spacy", "scispaCy", 81.65),
    ("stock", "the paper's model, stock layers", 84.26),
)


def draw(results: Mapping[str, Any]) -> Figure:
    systems = results["systems"]
    ours = {"ours": f"keras-orthner\n({results['recipe']} recipe)", "pretrained": "pretrained"}
    measured = [
        (name, title, systems[name]["f1"]) for name, title in ours.items() if name in systems
    ]
    published = [point for point in _PUBLISHED if point[0] in systems]
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for points, label, fill in ((measured, "F1 measured", "C0"), (published, "F1 published", "w")):
        places = [(systems[name]["tokens_per_second"], f1) for name, _, f1 in points]
        speeds, scores = [speed for speed, _ in places], [f1 for _, f1 in places]
        axes.scatter(speeds, scores, 60, facecolor=fill, edgecolor="C0", label=label, zorder=2)
        for (name, title, _), place in zip(points, places, strict=True):
            rise, side = (-8, "top") if name == "ours" else (7, "bottom")  # ours lie close together
            axes.annotate(title, place, (0, rise), textcoords="offset points", ha="center", va=side)
    axes.set_xscale("log")
    axes.set_xlabel(f"Tokens a second, measured on {results['cores']} cores")
    axes.set_ylabel("Test F1 on ncbi")
    axes.margins(0.15)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    return figure


def _main() -> None:
    parser = Parser("python -m benchmarks.plot", "Draw F1 against speed.")
    parser.add_argument("results", type=Path, metavar="JSON", help="from benchmarks.speed")
    parser.add_argument("--output", type=Path, required=True, metavar="SVG")
    arguments = parser.parse_args()
    remedy = "Give the speed.json of `python -m benchmarks.speed` for a run on ncbi"
    try:
        results = runs.read_json(arguments.results)
        corpus, figure = results["trained_on"], draw(results)
    except (ValueError, KeyError, TypeError):
        raise FileError(arguments.results, None, "these are no speed results", remedy) from None
    if corpus != "ncbi":
        raise FileError(arguments.results, None, f"the scores are on {corpus}", remedy)
    write_svg(figure, arguments.output)


if __name__ == "__main__":
    sys.exit(run(_main))
