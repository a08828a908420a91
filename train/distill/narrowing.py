"""Makes a trained BiLSTM faster by removing its least used units. Training then mends it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from export.contents import TrainedModel

_GATES = 4


def narrowed(model: TrainedModel, units: int) -> TrainedModel:
    """Keep, in each direction, the units that the CRFs and the next step weigh most."""
    config, weights = model.config, dict(model.weights)
    before = config.sizes.units
    kernels = [f"crf_{task}_kernel" for task in range(len(config.tasks))]
    readouts = np.split(np.concatenate([weights[name] for name in kernels], 1), 2)
    states = []
    for side, readout in zip(("forward", "backward"), readouts, strict=True):
        recurrent = weights[f"{side}_recurrent"]
        kept = np.sort(np.argsort(-(_shares(readout) + _shares(recurrent)))[:units])
        columns = (before * np.arange(_GATES)[:, None] + kept).ravel()
        weights[f"{side}_kernel"] = weights[f"{side}_kernel"][:, columns]
        weights[f"{side}_recurrent"] = recurrent[kept][:, columns]
        weights[f"{side}_bias"] = weights[f"{side}_bias"][columns]
        states.append(kept)
    rows = np.concatenate([states[0], before + states[1]])
    weights |= {name: weights[name][rows] for name in kernels}
    config = replace(config, sizes=replace(config.sizes, units=units))
    return replace(model, config=config, weights=weights)


def _shares(matrix: np.ndarray) -> np.ndarray:
    """Each row's share of the squared weights."""
    squares = np.square(matrix).sum(1)
    return np.asarray(squares / squares.sum())
