"""BERT-base in PyTorch, in float32."""

from __future__ import annotations

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from benchmarks.workers.bert_windows import MODEL, Bert
from benchmarks.workers.protocol import answer, time_tagging


def measure(**abstracts: list[str]) -> dict[str, float]:
    model = AutoModelForTokenClassification.from_pretrained(MODEL).float().eval()

    def logits(ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return np.asarray(model(torch.from_numpy(ids), torch.from_numpy(mask)).logits)

    tokenizer = AutoTokenizer.from_pretrained(MODEL).backend_tokenizer
    return time_tagging(Bert(tokenizer, model.config.id2label, logits).tag, **abstracts)


if __name__ == "__main__":
    answer(measure)
