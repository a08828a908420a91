"""The speed benchmark's results as Markdown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from train.reproduction.markdown import table

TAGGING = {
    "ours": "keras-orthner",
    "pretrained": "keras-orthner, pretrained",
    "command": "`orthner tag`, file to file, with start-up",
    "release": "release 0.1",
    "release-numpy": "its weights, in NumPy",
    "release-tensorflow": "its weights, in today's SavedModel",
    "long-run": "its weights, `orthner tag` on more text",
    "stock": "stock layers, ids to tags",
    "spacy": "spaCy CNN, two processes",
    "bert": "BERT-base, float32",
    "bert-int8": "BERT-base, 8 bits",
}
_TRAINING = {"training": "keras-orthner", "stock-training": "stock layers"}
_RATIOS = {
    "tagging, against the stock layers": ("ours", "stock"),
    "tagging, against spaCy's CNN": ("ours", "spacy"),
    "tagging, against BERT-base": ("ours", "bert"),
    "the pretrained model, against BERT-base": ("pretrained", "bert"),
    "the pretrained model, against BERT-base in 8 bits": ("pretrained", "bert-int8"),
    "the pretrained model, against release 0.1": ("pretrained", "release"),
    "NumPy, against release 0.1 with the same weights": ("release-numpy", "release"),
    "the SavedModel, against release 0.1 with the same weights": ("release-tensorflow", "release"),
    "training, against the stock layers": ("training", "stock-training"),
}
_COLUMNS = {  # each key's heading and format
    "abstracts": ("Abstracts", ","),
    "tokens": ("Tokens", ","),
    "tokens_per_second": ("Tokens/s", ",.0f"),
    "slowest": ("Slowest round", ",.0f"),
    "fastest": ("Fastest round", ",.0f"),
    "peak_mb": ("Peak MB", ",.0f"),
    "start_up_seconds": ("Start-up, s", ".1f"),
    "sentence_seconds": ("Cold start, s", ".2f"),
    "sentence_peak_mb": ("Peak MB", ",.0f"),
    "latency_ms": ("One abstract, ms", ",.1f"),
    "flops_per_token": ("FLOPs a token", ",.0f"),
    "machine_gflops": ("Machine's GFLOPS", ".0f"),
    "share_of_limit": ("Share of the limit", ".0%"),
}

_Systems = Mapping[str, Mapping[str, Any]]


def ratios(systems: _Systems) -> dict[str, float]:
    """Those for which both systems were measured."""
    speeds = {name: figures["tokens_per_second"] for name, figures in systems.items()}
    found = {
        title: speeds[ours] / speeds[other]
        for title, (ours, other) in _RATIOS.items()
        if ours in speeds and other in speeds
    }
    working = systems.get("command", {}).get("tokens_per_second_after_start_up")
    if working and "ours" in speeds:
        found["`orthner tag` after start-up, against Python"] = working / speeds["ours"]
    return found


def speed_tables(results: Mapping[str, Any]) -> str:
    return "\n\n".join(filter(None, _blocks(results))) + "\n"


def _blocks(results: Mapping[str, Any]) -> Iterator[str]:
    yield (
        "Recipe {recipe}, trained on {trained_on}; {abstracts:,} abstracts; "
        "{cores} cores of {machine}."
    ).format_map(results)
    systems = results["systems"]
    tagging = {}
    for name, title in TAGGING.items():
        if figures := systems.get(name):
            sampled = figures["abstracts"] < results["abstracts"]
            tagging[f"{title} (random sample)" if sampled else title] = figures
            if working := figures.get("tokens_per_second_after_start_up"):
                tagging["`orthner tag`, after start-up"] = {"tokens_per_second": working}
    training = {title: systems[name] for name, title in _TRAINING.items() if name in systems}
    limited = {title: figures for title, figures in tagging.items() if "share_of_limit" in figures}
    speeds = ("tokens_per_second", "slowest", "fastest")
    costs = ("peak_mb", "start_up_seconds", "latency_ms")
    yield _table("Tagging", tagging, "abstracts", *speeds, *costs)
    yield _table("`orthner tag --text`", limited, "sentence_seconds", "sentence_peak_mb")
    yield _table("Training", training, "tokens", "tokens_per_second", "peak_mb")
    yield table(["Speed", "Ratio"], [[k, f"{v:,.2f}x"] for k, v in results["ratios"].items()])
    yield _table("Matrix products", limited, "flops_per_token", "machine_gflops", "share_of_limit")


def _table(heading: str, systems: _Systems, *keys: str) -> str:
    rows = [
        [title, *(format(figures[key], _COLUMNS[key][1]) if key in figures else "" for key in keys)]
        for title, figures in systems.items()
    ]
    return table([heading, *(_COLUMNS[key][0] for key in keys)], rows)
