"""BERT-base token classification. Long texts are cut into windows, not truncated."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

MODEL = "dslim/bert-base-NER"
_WINDOW = 512  # word pieces
_BATCH = 4  # windows

_Mention = tuple[int, int, str, float]


class Bert:
    def __init__(
        self,
        tokenizer: Any,
        names: Mapping[int, str],
        logits: Callable[[np.ndarray, np.ndarray], np.ndarray],
    ) -> None:
        """`logits` takes padded ids and their mask."""
        self._tokenizer, self._names, self._logits = tokenizer, names, logits
        tokenizer.enable_truncation(_WINDOW)

    def tag(self, texts: list[str]) -> list[list[_Mention]]:
        encoded = enumerate(self._tokenizer.encode_batch(texts))
        windows = [(text, w) for text, first in encoded for w in (first, *first.overflowing)]
        windows.sort(key=lambda pair: len(pair[1]))
        found: list[list[_Mention]] = [[] for _ in texts]
        for start in range(0, len(windows), _BATCH):
            batch = windows[start : start + _BATCH]
            mask = np.arange(len(batch[-1][1])) < np.array([[len(w)] for _, w in batch])
            ids = np.zeros(mask.shape, np.int64)
            ids[mask] = [piece for _, window in batch for piece in window.ids]
            weights = np.exp(self._logits(ids, mask.astype(np.int64)))
            tags, scores = weights.argmax(2).tolist(), (weights.max(2) / weights.sum(2)).tolist()
            for row, (text, window) in enumerate(batch):
                found[text] += self._mentions(window, tags[row], scores[row])
        return [sorted(mentions) for mentions in found]

    def _mentions(self, window: Any, tags: list[int], scores: list[float]) -> Iterator[_Mention]:
        names, current = self._names, None
        for (start, end), tag, score in zip(window.offsets, tags, scores, strict=False):
            prefix, _, label = names[tag].partition("-")
            if current and prefix == "I" and label == current[2] and start < end:
                current = (current[0], end, label, min(current[3], score))
                continue
            if current:
                yield current
            current = (start, end, label, score) if label and start < end else None
