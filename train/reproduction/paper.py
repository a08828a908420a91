"""Table 3 of Limsopatham and Collier (2016), in percent, from one run each."""

from __future__ import annotations

from typing import NamedTuple


class Scores(NamedTuple):
    f1: float
    precision: float
    recall: float


# The claim: orthographic inputs make the first of these better than the second.
CLAIM = ("orth-cnn-bilstm", "cnn-bilstm")

PUBLISHED = {
    "ncbi": {
        "feedforward": Scores(73.55, 72.05, 75.12),
        "bilstm": Scores(75.37, 77.53, 73.33),
        "char-bilstm": Scores(82.70, 83.00, 82.40),
        "cnn-bilstm": Scores(84.19, 84.33, 84.06),
        "orth-cnn-bilstm": Scores(84.26, 86.67, 81.98),
    },
    "bionlp09": {
        "feedforward": Scores(76.83, 77.25, 76.42),
        "bilstm": Scores(80.49, 85.64, 75.93),
        "char-bilstm": Scores(85.11, 87.54, 82.81),
        "cnn-bilstm": Scores(86.54, 88.90, 84.31),
        "orth-cnn-bilstm": Scores(87.06, 88.91, 85.29),
    },
    "bc2gm": {
        "feedforward": Scores(66.13, 76.43, 58.28),
        "bilstm": Scores(69.54, 74.25, 65.39),
        "char-bilstm": Scores(79.98, 81.85, 78.20),
        "cnn-bilstm": Scores(80.25, 80.75, 79.76),
        "orth-cnn-bilstm": Scores(80.58, 83.01, 78.28),
    },
}
