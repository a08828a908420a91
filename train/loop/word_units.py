"""Lets a CRF see word vectors, through added LSTM units that remember nothing.

The model stays the same network, so every engine and server runs it as it is.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from keras_orthner.stored.model import TrainedModel

_OPEN = 30.0  # a gate's input, at which it is 1 to the last bit
_SQUEEZE = 20.0  # keeps scores on the straight part of the unit's two tanhs


def with_word_scores(model: TrainedModel, lines: np.ndarray) -> TrainedModel:
    """Add each label's score of a word to its tags in the last task.

    `lines` has a row for each label: the weights of a word's vector, and a bias.
    """
    config, weights = model.config, dict(model.weights)
    units, added = config.sizes.units, len(lines)

    def widened(matrix: np.ndarray, blocks: int) -> np.ndarray:
        """With zeros after each block of `units` along the last axis."""
        return np.insert(matrix, np.repeat(np.arange(1, blocks + 1) * units, added), 0, -1)

    for side in ("forward", "backward"):
        for part in ("kernel", "recurrent", "bias"):
            weights[f"{side}_{part}"] = widened(weights[f"{side}_{part}"], 4)
        weights[f"{side}_recurrent"] = np.pad(weights[f"{side}_recurrent"], [(0, added), (0, 0)])
    for task in range(len(config.tasks)):
        kernel = weights[f"crf_{task}_kernel"]
        weights[f"crf_{task}_kernel"] = np.ascontiguousarray(widened(kernel.T, 2).T)

    # The forward units do the work. The word's vector comes first among the LSTM's inputs.
    new = units + np.arange(added)
    entry, forget, cell, output = (gate * (units + added) + new for gate in range(4))
    bias = weights["forward_bias"]
    bias[entry], bias[forget], bias[output] = _OPEN, -_OPEN, _OPEN
    weights["forward_kernel"][: config.sizes.word, cell] = lines[:, :-1].T / _SQUEEZE
    bias[cell] = lines[:, -1] / _SQUEEZE
    readout = weights[f"crf_{len(config.tasks) - 1}_kernel"]
    readout[new, 1:] = _SQUEEZE * np.repeat(np.eye(added), 4, 1)
    config = replace(config, sizes=replace(config.sizes, units=units + added))
    return replace(model, config=config, weights=weights)
