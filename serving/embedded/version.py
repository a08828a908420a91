"""One loaded version: checks a request against its signature, and runs it."""

from __future__ import annotations

import weakref
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from keras_orthner.backends.session import LoadedExport
from serving.embedded.refusal import Code, Refusal, invalid
from serving.protocol import predict_pb2, prediction_log_pb2, tf
from serving.tensors import read_tensor, write_tensor

DEFAULT_SIGNATURE = "serving_default"
MAX_REQUEST_BYTES = 32 * 2**20
_MAX_WARMUP_RECORDS = 1000
_CODES = {code.value[0]: code for code in Code}  # TensorFlow's codes have gRPC's numbers


class Version:
    """Loads and warms up. It is unloaded when the last request that holds it has ended."""

    def __init__(self, number: int, folder: Path) -> None:
        self.number = number
        self._export = LoadedExport(folder)
        weakref.finalize(self, self._export.close)
        self.signatures = self._export.signatures
        self._warm_up(folder / "assets.extra" / "tf_serving_warmup_requests")

    def signature(self, name: str) -> Any:
        if name not in self.signatures:
            raise Refusal(Code.FAILED_PRECONDITION, f'Serving signature key "{name}" not found.')
        return self.signatures[name]

    def check_inputs(self, signature: str, names: Collection[str]) -> None:
        expected = self.signature(signature).inputs
        if set(names) != set(expected):
            raise invalid(f"{signature} takes the inputs {sorted(expected)}, not {sorted(names)}.")

    def run(self, signature: str, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return every output.

        The session compiles and keeps a graph for each set of outputs that it is asked for, so
        asking for fewer would be slow at first and let clients grow the server's memory.
        """
        try:
            outputs = self._export.run(signature, inputs)
        except tf.errors.OpError as error:
            raise Refusal(_CODES[error.error_code], error.message) from error
        except ValueError as error:  # a shape that the signature does not take
            raise invalid(str(error)) from error
        # The session gives a scalar string as bare bytes.
        return {k: np.asarray(v, object if type(v) is bytes else None) for k, v in outputs.items()}

    def predict(self, request: Any, *, as_content: bool = False) -> Any:
        """Answer a PredictRequest."""
        name = request.model_spec.signature_name or DEFAULT_SIGNATURE
        self.check_inputs(name, request.inputs)
        signature = self.signature(name)
        _check_filter(request.output_filter, signature.outputs)
        inputs = {
            alias: _read_input(alias, tensor, signature.inputs[alias].dtype)
            for alias, tensor in request.inputs.items()
        }
        outputs = self.run(name, inputs)
        reply = predict_pb2.PredictResponse()
        reply.model_spec.name = request.model_spec.name
        reply.model_spec.signature_name = name
        reply.model_spec.version.value = self.number
        for alias in request.output_filter or outputs:
            write_tensor(outputs[alias], reply.outputs[alias], as_content=as_content)
        return reply

    def _warm_up(self, path: Path) -> None:
        if not path.exists():
            return
        for count, record in enumerate(tf.compat.v1.io.tf_record_iterator(str(path)), start=1):
            if count > _MAX_WARMUP_RECORDS:
                raise invalid(f"{path} holds more than {_MAX_WARMUP_RECORDS} requests.")
            self.predict(prediction_log_pb2.PredictionLog.FromString(record).predict_log.request)


def _check_filter(wanted: Sequence[str], outputs: Collection[str]) -> None:
    if len(set(wanted).intersection(outputs)) < len(wanted):
        raise invalid(f"output_filter may name each of {sorted(outputs)} once, not {list(wanted)}.")


def _read_input(alias: str, tensor: Any, dtype: int) -> np.ndarray:
    if tensor.dtype != dtype:
        raise invalid(f"The input {alias} must be of type {tf.as_dtype(dtype).name}.")
    try:
        # A tensor may leave values out, but may not claim more than a request could hold.
        return read_tensor(tensor, max_values=MAX_REQUEST_BYTES)
    except ValueError as error:
        raise invalid(f"Tensor parsing error in {alias}: {error}.") from error
