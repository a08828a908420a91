"""Which runs to make, the most informative first."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from keras_orthner.settings import ARCHITECTURES
from train.jobs import DEFAULT_SEED
from train.reproduction.paper import CLAIM

_CLAIM_SEEDS = (DEFAULT_SEED, DEFAULT_SEED + 1, DEFAULT_SEED + 2)


class Cell(NamedTuple):
    corpus: str
    architecture: str
    seed: int

    def __str__(self) -> str:
        return f"{self.corpus}-{self.architecture}-{self.seed}"


def plan(
    corpora: Iterable[str], architectures: Collection[str], seeds: Sequence[int] | None
) -> list[Cell]:
    """With no seeds given there is one, and three for the claim on ncbi."""
    cells = (
        Cell(corpus, architecture, seed)
        for corpus in corpora
        for seed in seeds or _CLAIM_SEEDS
        for architecture in reversed(ARCHITECTURES)
        if architecture in architectures
        and (seeds or seed == DEFAULT_SEED or (corpus == "ncbi" and architecture in CLAIM))
    )
    return list(dict.fromkeys(cells))
