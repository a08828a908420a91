"""One loaded version: checks a request against its signature, and runs it."""

from __future__ import annotations

import weakref
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from keras_orthner.backends.protocol import OUTPUTS
from keras_orthner.backends.session import LoadedExport
from keras_orthner.tagger import Tagger
from serving.embedded.memory import Memory, Share
from serving.embedded.pieces import Arrays, check_values, run_in_pieces, size_of
from serving.embedded.refusal import Code, Refusal, invalid
from serving.embedded.steps import PIECE, Steps, cost_of_copying, finish
from serving.protocol import predict_pb2, prediction_log_pb2, tf
from serving.tensors import count_values, read_tensor, write_tensor

DEFAULT_SIGNATURE = "serving_default"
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

    @cached_property
    def tagger(self) -> Tagger:
        """It is good for as long as this version is held."""
        return Tagger(_OnePiece(self._export))

    def signature(self, name: str) -> Any:
        if name not in self.signatures:
            raise Refusal(Code.FAILED_PRECONDITION, f'Serving signature key "{name}" not found.')
        return self.signatures[name]

    def check_inputs(self, signature: str, names: Collection[str]) -> None:
        expected = self.signature(signature).inputs
        if set(names) != set(expected):
            raise invalid(f"{signature} takes the inputs {sorted(expected)}, not {sorted(names)}.")

    def run(
        self, signature: str, inputs: Arrays, share: Share, wanted: Sequence[str] = ()
    ) -> Steps[Arrays]:
        """Return the wanted outputs, or all."""

        def run_piece(piece: Arrays) -> Arrays:
            outputs = _run(self._export, signature, piece)
            return {alias: outputs[alias] for alias in wanted or outputs}

        return run_in_pieces(run_piece, inputs, share)

    def predict(self, request: Any, share: Share, *, as_content: bool = False) -> Steps[bytes]:
        """Answer a PredictRequest with a serialized PredictResponse."""
        name = request.model_spec.signature_name or DEFAULT_SIGNATURE
        self.check_inputs(name, request.inputs)
        signature, wanted = self.signature(name), list(request.output_filter)
        _check_filter(wanted, signature.outputs)
        values = sum(map(count_values, request.inputs.values()))
        check_values(values)
        yield values
        inputs = {
            alias: _read_input(alias, request.inputs[alias], signature.inputs[alias].dtype)
            for alias in request.inputs
        }
        spec = {
            "name": request.model_spec.name,
            "signature_name": name,
            "version": {"value": self.number},
        }
        del request  # the inputs are a copy of it
        outputs = yield from self.run(name, inputs, share, wanted)
        # Messages that follow each other are read as one, so each output can be a step.
        messages = [predict_pb2.PredictResponse(model_spec=spec).SerializeToString()]
        for alias, array in outputs.items():
            yield cost_of_copying(size_of(array))
            messages.append(_output_message(alias, array, as_content))
        share.add(sum(map(len, messages)))
        return b"".join(messages)

    def _warm_up(self, path: Path) -> None:
        if not path.exists():
            return
        for count, record in enumerate(tf.compat.v1.io.tf_record_iterator(str(path)), start=1):
            if count > _MAX_WARMUP_RECORDS:
                raise invalid(f"{path} holds more than {_MAX_WARMUP_RECORDS} requests.")
            request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
            with Memory().share() as share:
                finish(self.predict(request, share))


class _OnePiece:
    """A Tagger's backend that answers a piece in one call, on the caller's thread."""

    max_rows = max_bytes = PIECE
    in_flight = 1

    def __init__(self, export: LoadedExport) -> None:
        self._export = export

    def info(self) -> Mapping[str, Any]:
        return self._export.info()

    def predict(self, texts: Sequence[bytes]) -> Mapping[str, Any]:
        outputs = _run(self._export, DEFAULT_SIGNATURE, {"text": np.array(texts, object)})
        return {alias: outputs[alias] for alias in OUTPUTS}

    def close(self) -> None:
        """The version closes the export."""


def _run(export: LoadedExport, signature: str, inputs: Arrays) -> Arrays:
    """Return every output.

    The session compiles and keeps a graph for each set of outputs that it is asked for, so
    asking for fewer would be slow at first and let clients grow the server's memory.
    """
    try:
        outputs = export.run(signature, inputs)
    except tf.errors.OpError as error:
        raise Refusal(_CODES[error.error_code], error.message) from error
    except ValueError as error:  # a shape that the signature does not take
        raise invalid(str(error)) from error
    # The session gives a scalar string as bare bytes.
    return {k: np.asarray(v, object if type(v) is bytes else None) for k, v in outputs.items()}


def _output_message(alias: str, array: np.ndarray, as_content: bool) -> bytes:
    reply = predict_pb2.PredictResponse()
    write_tensor(array, reply.outputs[alias], as_content=as_content)
    return bytes(reply.SerializeToString())


def _check_filter(wanted: Sequence[str], outputs: Collection[str]) -> None:
    if len(set(wanted).intersection(outputs)) < len(wanted):
        raise invalid(f"output_filter may name each of {sorted(outputs)} once, not {wanted[:99]}.")


def _read_input(alias: str, tensor: Any, dtype: int) -> np.ndarray:
    if tensor.dtype != dtype:
        raise invalid(f"The input {alias} must be of type {tf.as_dtype(dtype).name}.")
    try:
        return read_tensor(tensor)
    except ValueError as error:
        raise invalid(f"Tensor parsing error in {alias}: {error}.") from error
