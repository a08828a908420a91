"""Writes BERT-base for ONNX Runtime, with its attention fused and its weights in 8 bits."""

from __future__ import annotations

from pathlib import Path

import torch
from onnx import TensorProto
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModelForTokenClassification, AutoTokenizer

from benchmarks.workers.bert_windows import MODEL
from benchmarks.workers.protocol import answer


def measure(folder: str) -> dict[str, float]:
    model = AutoModelForTokenClassification.from_pretrained(MODEL, attn_implementation="eager")
    model.config.save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).backend_tokenizer.save(str(Path(folder, "tokenizer.json")))
    plain, mask = Path(folder, "float32.onnx"), torch.tensor([[1, 1, 1], [1, 1, 0]])
    torch.onnx.export(
        model.float().eval(),
        (mask, mask.clone()),
        plain,
        input_names=["ids", "mask"],
        dynamic_axes={name: {0: "windows", 1: "pieces"} for name in ("ids", "mask")},
        dynamo=False,
    )
    optimize_model(str(plain), opt_level=0).save_model_to_file(str(plain))
    options = {"DefaultTensorType": TensorProto.FLOAT}
    quantize_dynamic(plain, Path(folder, "model.onnx"), extra_options=options)
    plain.unlink()
    return {}


if __name__ == "__main__":
    answer(measure)
