"""What a finished run prints."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

FEW_MENTIONS = 100  # in a development set, whose F1 then has a standard error of 4 or more
_EXAMPLE = "BRCA1 mutations cause breast cancer."


def report(metrics: Mapping[str, Any], folder: Path) -> Iterator[str]:
    kept = f"epoch {metrics['best_epoch']} kept" if metrics["history"] else "new labels alone"
    yield (
        f"Recipe {metrics['recipe']}, trained on {metrics['trained_on']}; {kept}. "
        "Exact spans, in percent:"
    )
    for split in ("dev", "test"):
        if figures := metrics[split]:
            yield (
                f"  {split:<4}  precision {figures['precision']:.2f}  "
                f"recall {figures['recall']:.2f}  F1 {figures['f1']:.2f}"
            )
    if (mentions := metrics["dev_mentions"]) < FEW_MENTIONS:
        yield (
            f"The dev set is too small to mean much: it has {mentions} of the {FEW_MENTIONS} "
            "mentions that it needs. Read what the model finds in text of your own."
        )
    if changes := metrics.get("old_labels"):
        yield "The old labels' mentions, in the dev text and 100 sample sentences:"
        for label, counts in changes.items():
            figures = "  ".join(f"{count:>5,} {name}" for name, count in counts.items())
            yield f"  {label:<{max(map(len, changes))}}{figures}"
    yield f'Next: orthner tag --model {shlex.quote(str(folder))} --text "{_EXAMPLE}"'
