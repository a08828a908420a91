"""A Tagger's backend on a server that speaks TensorFlow Serving's gRPC protocol."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from keras_orthner.backends.protocol import OUTPUTS
from keras_orthner.errors import OrthnerError
from keras_orthner.stored import parse_info
from serving.protocol import grpc, model_pb2, predict_pb2, prediction_service_pb2_grpc
from serving.tensors import read_tensor, write_tensor

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0  # seconds between tries
# A server that has never answered is more likely mistyped than busy, so it gets few seconds.
_FIRST_CONTACT_PATIENCE = 3.0
_TOO_LARGE = re.compile("larger than|too large|size exceeds")
_FULL = re.compile("queue .*is full|other requests hold")
_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", int(_LONGEST_PAUSE * 1000)),
)


class RemoteBackend:
    """`version` is a number, a label, or None for whichever version the server prefers."""

    max_rows = 512  # deploy/batching.config refuses more
    max_bytes = 400_000
    in_flight = 4

    def __init__(
        self,
        target: str,
        model_name: str,
        *,
        version: int | str | None,
        timeout: float,
        tls: bool,
        root_certificates: bytes | None,
    ) -> None:
        self._target, self._timeout = target, timeout
        self._model = model_pb2.ModelSpec(name=model_name)
        self._description = f"model {model_name!r}"
        if isinstance(version, str):
            self._model.version_label = version
            self._description += f" with the version label {version!r}"
        elif version is not None:
            self._model.version.value = version
            self._description += f" at version {version}"
        if tls:
            credentials = grpc.ssl_channel_credentials(root_certificates)
            self._channel = grpc.secure_channel(target, credentials, _CHANNEL_OPTIONS)
        else:
            self._channel = grpc.insecure_channel(target, _CHANNEL_OPTIONS)
        self._stub = prediction_service_pb2_grpc.PredictionServiceStub(self._channel)
        self._readable_versions: set[int] = set()

    def info(self) -> Mapping[str, Any]:
        reply = self._call("info", [b""], ["json"])
        info = parse_info(
            read_tensor(reply.outputs["json"])[0], f"{self._target}: the {self._description}"
        )
        self._readable_versions.add(reply.model_spec.version.value)
        return info

    def predict(self, texts: Sequence[bytes]) -> Mapping[str, Any]:
        reply = self._call("serving_default", texts, OUTPUTS)
        if reply.model_spec.version.value not in self._readable_versions:
            self.info()  # a version published since may have a format that we cannot read
        return {name: read_tensor(reply.outputs[name]) for name in OUTPUTS}

    def close(self) -> None:
        self._channel.close()

    def _call(self, signature: str, texts: Sequence[bytes], outputs: Sequence[str]) -> Any:
        """Predict, trying again while the server is busy or away. One deadline covers all tries."""
        request = predict_pb2.PredictRequest(model_spec=self._model, output_filter=outputs)
        request.model_spec.signature_name = signature
        write_tensor(np.array(texts, object), request.inputs["text"])
        now = time.monotonic()
        deadline = if_away = now + self._timeout
        if not self._readable_versions:
            if_away = min(deadline, now + _FIRST_CONTACT_PATIENCE)
        pause = _FIRST_PAUSE
        while True:
            try:
                return self._stub.Predict(request, timeout=deadline - time.monotonic())
            except grpc.RpcError as error:
                busy, away = _is_busy(error), error.code() == grpc.StatusCode.UNAVAILABLE
                last_try = deadline if busy else if_away
                if not (busy or away) or time.monotonic() + 2 * pause > last_try:
                    raise OrthnerError(f"{self._target} {self._explain(error)}.") from error
            time.sleep(pause * random.uniform(0.5, 1))  # so that clients do not return together
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _explain(self, error: Any) -> str:
        details = " ".join((error.details() or "").split()).rstrip(".")
        if _is_busy(error):
            return (
                f"stayed busy for the timeout of {self._timeout:g} s ({details}). "
                "Raise the timeout, or give the server more cores or --grpc_max_threads"
            )
        match error.code():
            case grpc.StatusCode.UNAVAILABLE:
                return (
                    f"is unavailable ({details}). "
                    "Check that the server is running, and its gRPC port and TLS settings"
                )
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return (
                    f"did not answer before the deadline of {self._timeout:g} s. Raise the timeout"
                )
            case grpc.StatusCode.NOT_FOUND:
                return (
                    f"does not serve a {self._description}. "
                    "Check the server's --model_name and its versions"
                )
            case grpc.StatusCode.RESOURCE_EXHAUSTED:
                return (
                    f"refused a message for its size ({details}). "
                    "Raise the limit of the server, or of a proxy before it"
                )
            case code:
                return (
                    f"refused a request for the {self._description} ({code.name}: {details}). "
                    "Check the server's configuration, and that it serves a keras-orthner export"
                )


def _is_busy(error: Any) -> bool:
    """Only the words tell no free thread from too large a message, or a queue from no server."""
    details = (error.details() or "").lower()
    if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return not _TOO_LARGE.search(details)
    return error.code() == grpc.StatusCode.UNAVAILABLE and bool(_FULL.search(details))
