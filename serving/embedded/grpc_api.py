"""TensorFlow Serving's gRPC services."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from serving.embedded.model import Model
from serving.embedded.refusal import Refusal, invalid
from serving.embedded.version import MAX_REQUEST_BYTES
from serving.embedded.workers import Workers
from serving.protocol import (
    get_model_metadata_pb2,
    grpc,
    model_service_pb2_grpc,
    prediction_service_pb2_grpc,
)

_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.so_reuseport", 0),  # or a second server on the port would silently share its requests
)


async def grpc_server(model: Model, workers: Workers, *, as_content: bool) -> Any:
    """A server that has no port yet."""
    server = grpc.aio.server(options=_OPTIONS)
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(
        _Predictions(model, workers, as_content), server
    )
    model_service_pb2_grpc.add_ModelServiceServicer_to_server(_Statuses(model), server)
    servicer = health.aio.HealthServicer()
    for service in ("PredictionService", "ModelService"):
        for name in (service, f"tensorflow.serving.{service}"):
            await servicer.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(servicer, server)
    return server


@asynccontextmanager
async def _refusals_as_statuses(context: Any) -> AsyncIterator[None]:
    try:
        yield
    except Refusal as refusal:
        await context.abort(refusal.code, str(refusal))


async def _unimplemented(_: object, request: Any, context: Any) -> None:
    await context.abort(grpc.StatusCode.UNIMPLEMENTED, "Only tensorflow_model_server has this.")


class _Predictions:
    Classify = Regress = MultiInference = _unimplemented

    def __init__(self, model: Model, workers: Workers, as_content: bool) -> None:
        self._model, self._workers, self._as_content = model, workers, as_content

    async def Predict(self, request: Any, context: Any) -> Any:
        async with _refusals_as_statuses(context):
            version = self._model.find(request.model_spec)
            return await self._workers.run(
                lambda: version.predict(request, as_content=self._as_content)
            )

    async def GetModelMetadata(self, request: Any, context: Any) -> Any:
        async with _refusals_as_statuses(context):
            if set(request.metadata_field) != {"signature_def"}:
                raise invalid('metadata_field must hold "signature_def" and nothing else.')
            version = self._model.find(request.model_spec)
            reply = get_model_metadata_pb2.GetModelMetadataResponse()
            reply.model_spec.name = self._model.name
            reply.model_spec.version.value = version.number
            signatures = get_model_metadata_pb2.SignatureDefMap(signature_def=version.signatures)
            reply.metadata["signature_def"].Pack(signatures)
            return reply


class _Statuses:
    HandleReloadConfigRequest = _unimplemented

    def __init__(self, model: Model) -> None:
        self._model = model

    async def GetModelStatus(self, request: Any, context: Any) -> Any:
        async with _refusals_as_statuses(context):
            return self._model.status(request.model_spec)
