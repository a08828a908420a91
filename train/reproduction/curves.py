"""Learning curves: a panel for each corpus, and a line for each run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from keras_orthner.settings import ARCHITECTURES
from train.reproduction.results import Result

_COLOURS = {name: f"C{index}" for index, name in enumerate(ARCHITECTURES)}
_SHOWN_BELOW_BEST = 15  # points under the weakest run's best; the first epochs would flatten all


def draw_curves(by_corpus: Mapping[str, Sequence[Result]]) -> Figure:
    figure = Figure(figsize=(3.4 * len(by_corpus), 3.6), layout="constrained")
    panels = figure.subplots(1, len(by_corpus), squeeze=False)[0]
    for axes, (corpus, results) in zip(panels, by_corpus.items(), strict=True):
        axes.set_title(corpus)
        if not results:
            axes.text(0.5, 0.5, "not run", ha="center")
            axes.set(xticks=[], yticks=[])
            continue
        for result in results:
            scores, kept = result.dev_f1_by_epoch, [result.best_epoch - 1]
            colour = _COLOURS[result.architecture]
            axes.plot(range(1, len(scores) + 1), scores, "o-", color=colour, markevery=kept, lw=1)
        weakest = min(max(result.dev_f1_by_epoch) for result in results)
        axes.set_ylim(bottom=max(0, weakest - _SHOWN_BELOW_BEST))
        axes.set(xlabel="Epoch", ylabel="Dev F1")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
    lines = [Line2D([], [], color=colour, label=name) for name, colour in _COLOURS.items()]
    figure.legend(handles=lines, loc="outside lower center", ncols=len(lines), frameon=False)
    return figure
