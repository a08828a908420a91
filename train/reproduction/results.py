"""A finished cell as one small file: all that the report needs, and no text of the corpus."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

from keras_orthner.errors import FileError
from keras_orthner.scoring import Counts
from train import runs
from train.reproduction.plan import Cell


@dataclass(frozen=True)
class Result:
    """Scores are precision, recall and f1 in percent. Counts are made by `pack`."""

    corpus: str
    architecture: str
    seed: int
    fingerprint: str
    settings: Mapping[str, Any]
    dev: Mapping[str, float]
    test: Mapping[str, float]
    test_with_alternatives: Mapping[str, float] | None  # by BioCreative's rule
    unseen_recall: float | None
    best_epoch: int
    dev_f1_by_epoch: Sequence[float]
    loss_by_epoch: Sequence[float]
    train_seconds: float
    train_tokens_per_second: float
    test_counts: str
    unseen_counts: str

    @property
    def cell(self) -> Cell:
        return Cell(self.corpus, self.architecture, self.seed)


def pack(documents: Sequence[Counts]) -> str:
    """Each document's true positives, false positives and misses, as in `2,0,1 0,1,0`."""
    return " ".join(",".join(map(str, astuple(counts))) for counts in documents)


def unpack(packed: str) -> list[Counts]:
    return [Counts(*map(int, document.split(","))) for document in packed.split()]


def write_result(result: Result, folder: Path) -> None:
    runs.write_json(folder / f"{result.cell}.json", asdict(result))


def read_results(folder: Path, settings: Mapping[str, Mapping[str, Any]]) -> list[Result]:
    """Refuse any that was not made with `settings`, which are by corpus.

    A corpus that `settings` lacks is not loaded, so its data is only compared among its results.
    """
    expected = dict(settings)
    common = next(iter(settings.values()))
    remedy = "Delete it, or name another folder with --results"
    results = {}
    for path in sorted(folder.glob("*.json")):
        try:
            result = Result(**runs.read_json(path))
            wanted = expected.setdefault(result.corpus, {**common, "data": result.settings["data"]})
            changed = [key for key in wanted if result.settings[key] != wanted[key]]
        except (ValueError, TypeError, KeyError):
            raise FileError(path, None, "this is no result of train.reproduce", remedy) from None
        if changed:
            cause = f"this was made with other settings ({', '.join(changed)})"
            raise FileError(path, None, cause, remedy)
        results[result.cell] = result
    return [results[cell] for cell in sorted(results)]
