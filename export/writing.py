"""Saves a trained model as a SavedModel that needs nothing but TensorFlow's core ops."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2

from export.frequent_words import frequent_words
from export.publishing import PROBE, publish
from export.signatures import Outputs, Signatures
from keras_orthner.backends.protocol import OUTPUTS
from keras_orthner.stored import DESCRIPTION
from keras_orthner.stored.model import VARIABLES, TrainedModel

WARM_UP = Path("assets.extra", "tf_serving_warmup_requests")
# Read where they lie. The other weights are rearranged, and folded into the graph.
_TABLES = ("word_embeddings", "word_fixed", "word_scale", "orth_word_embeddings")


def write_export(trained: TrainedModel, base: Path) -> Path:
    """Write the next version under `base`, and return its folder."""
    return publish(base, lambda folder: _save(trained, folder))


def _save(trained: TrainedModel, folder: Path) -> None:
    module = tf.Module()
    module.named_weights = weights = _variables(trained.weights)
    module.character_tables = tables = _variables(trained.text_rules.tables)
    in_graph = replace(
        trained,
        weights={n: weights[n] if n in _TABLES else value for n, value in trained.weights.items()},
        text_rules=trained.text_rules._replace(tables=tables),
    )
    graph = Signatures(in_graph, frequent_words(trained.config, trained.vocabularies))
    module.lookups, module.frequent = [graph.lookup.words, graph.lookup.orth_words], graph.frequent

    def info(text: tf.Tensor) -> Outputs:
        return {"json": tf.fill(tf.shape(text), json.dumps(trained.info()))}

    text, tokens, length = (
        _spec("text", 1, tf.string),
        _spec("tokens", 2, tf.string),
        _spec("length", 1),
    )
    ids = [_spec("word", 2), _spec("char", 3), _spec("orth_word", 2), _spec("orth_char", 3)]
    module.ids = _function(graph.ids, tokens, length)
    signatures = {
        "serving_default": _function(graph.mentions, text),
        "tokens": _function(graph.tokens, tokens, length),
        "features": _function(graph.features, *ids, _spec("char_length", 2), length),
        "info": _function(info, text),
    }
    tf.saved_model.save(module, str(folder), signatures)

    (folder / DESCRIPTION).parent.mkdir()
    description = trained.description((folder / VARIABLES).read_bytes())
    (folder / DESCRIPTION).write_text(description, encoding="utf-8")
    sentence = {"tokens": tf.constant([PROBE.split()]), "length": tf.constant([len(PROBE.split())])}
    requests = {
        "serving_default": {"text": tf.constant([PROBE])},
        "tokens": sentence,
        "features": module.ids(**sentence),
        "info": {"text": tf.constant([""])},
    }
    with tf.io.TFRecordWriter(str(folder / WARM_UP)) as records:
        for signature, inputs in requests.items():
            records.write(_warm_up_record(signature, inputs))
        # The server prepares a graph for each set of outputs, and our client asks for fewer.
        records.write(_warm_up_record("serving_default", requests["serving_default"], OUTPUTS))


def _variables(arrays: Mapping[str, Any]) -> dict[str, tf.Variable]:
    return {name: tf.Variable(value, trainable=False, name=name) for name, value in arrays.items()}


def _spec(name: str, rank: int, dtype: tf.DType = tf.int32) -> tf.TensorSpec:
    return tf.TensorSpec([None] * rank, dtype, name)


def _function(body: Callable[..., Outputs], *specs: tf.TensorSpec) -> Any:
    return tf.function(body, input_signature=specs, autograph=False)


def _warm_up_record(signature: str, inputs: Outputs, outputs: Sequence[str] = ()) -> bytes:
    request = predict_pb2.PredictRequest(output_filter=outputs)
    request.model_spec.signature_name = signature
    for name, value in inputs.items():
        request.inputs[name].CopyFrom(tf.make_tensor_proto(value.numpy()))
    log = prediction_log_pb2.PredictLog(request=request)
    return bytes(prediction_log_pb2.PredictionLog(predict_log=log).SerializeToString())
