"""BERT-base token classification in float32. Long texts are cut into windows, not truncated."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from benchmarks.workers.protocol import answer, time_tagging

_MODEL = "dslim/bert-base-NER"
_WINDOW = 512  # word pieces
_BATCH = 4  # windows

_Mention = tuple[int, int, str, float]


class Bert:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(_MODEL)
        self._model = AutoModelForTokenClassification.from_pretrained(_MODEL).float().eval()

    def tag(self, texts: list[str]) -> list[list[_Mention]]:
        encoded = self._tokenizer(
            texts, truncation=True, max_length=_WINDOW, return_overflowing_tokens=True
        )
        windows = sorted(
            zip(encoded["overflow_to_sample_mapping"], encoded.encodings, strict=True),
            key=lambda pair: len(pair[1]),
        )
        found: list[list[_Mention]] = [[] for _ in texts]
        for start in range(0, len(windows), _BATCH):
            batch = windows[start : start + _BATCH]
            ids = {"input_ids": [window.ids for _, window in batch]}
            with torch.inference_mode():
                logits = self._model(**self._tokenizer.pad(ids, return_tensors="pt")).logits
            scores, tags = (best.tolist() for best in logits.softmax(-1).max(-1))
            for row, (text, window) in enumerate(batch):
                found[text] += self._mentions(window, tags[row], scores[row])
        return [sorted(mentions) for mentions in found]

    def _mentions(self, window: Any, tags: list[int], scores: list[float]) -> Iterator[_Mention]:
        names, current = self._model.config.id2label, None
        for (start, end), tag, score in zip(window.offsets, tags, scores, strict=False):
            prefix, _, label = names[tag].partition("-")
            if current and prefix == "I" and label == current[2] and start < end:
                current = (current[0], end, label, min(current[3], score))
                continue
            if current:
                yield current
            current = (start, end, label, score) if label and start < end else None


def measure(**abstracts: list[str]) -> dict[str, float]:
    return time_tagging(Bert().tag, **abstracts)


if __name__ == "__main__":
    answer(measure)
