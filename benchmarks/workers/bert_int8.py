"""BERT-base on ONNX Runtime, in 8 bits."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from benchmarks.workers.bert_windows import Bert
from benchmarks.workers.protocol import answer, time_tagging


def measure(folder: str, **abstracts: list[str]) -> dict[str, float]:
    session = InferenceSession(Path(folder, "model.onnx"))
    names = json.loads(Path(folder, "config.json").read_bytes())["id2label"]

    def logits(ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        inputs = zip(session.get_inputs(), (ids, mask), strict=True)
        feed = {i.name: v.astype("int32" if "int32" in i.type else "int64") for i, v in inputs}
        return np.asarray(session.run(None, feed)[0])

    tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
    return time_tagging(Bert(tokenizer, {int(n): names[n] for n in names}, logits).tag, **abstracts)


if __name__ == "__main__":
    answer(measure)
