"""TensorFlow Serving's gRPC services."""

from __future__ import annotations

from typing import Any

from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from serving.embedded import limits
from serving.embedded.grpc_transfer import (
    BoundedQuestions,
    parse,
    receive,
    refusals_as_statuses,
    send,
)
from serving.embedded.memory import Share
from serving.embedded.model import Model
from serving.embedded.refusal import Code, Refusal, invalid
from serving.embedded.service import Service
from serving.embedded.steps import Steps, cost_of_copying
from serving.protocol import get_model_metadata_pb2, grpc, model_service_pb2_grpc, predict_pb2

_OPTIONS = (
    ("grpc.max_receive_message_length", limits.MAX_REQUEST_BYTES),
    ("grpc.so_reuseport", 0),  # or a second server on the port would silently share its requests
)


async def grpc_server(service: Service, *, as_content: bool) -> Any:
    """A server that has no port yet."""
    server = grpc.aio.server(
        handlers=[_Predictions(service, as_content).handler()],
        interceptors=[BoundedQuestions(service.memory)],
        options=_OPTIONS,
    )
    model_service_pb2_grpc.add_ModelServiceServicer_to_server(_Statuses(service.model), server)
    servicer = health.aio.HealthServicer()
    for short_name in ("PredictionService", "ModelService"):
        for name in (short_name, f"tensorflow.serving.{short_name}"):
            await servicer.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(servicer, server)
    return server


class _Predictions:
    def __init__(self, service: Service, as_content: bool) -> None:
        self._service, self._model, self._as_content = service, service.model, as_content

    def handler(self) -> Any:
        methods = {
            "Predict": grpc.stream_stream_rpc_method_handler(self._predict),
            "GetModelMetadata": grpc.unary_unary_rpc_method_handler(
                self._metadata,
                get_model_metadata_pb2.GetModelMetadataRequest.FromString,
                get_model_metadata_pb2.GetModelMetadataResponse.SerializeToString,
            ),
        }
        return grpc.method_handlers_generic_handler("tensorflow.serving.PredictionService", methods)

    async def _predict(self, _: object, context: Any) -> None:
        service = self._service
        async with refusals_as_statuses(context):
            with service.metrics.request("grpc"), service.memory.share() as share:
                # No name holds the request or the reply, so that a traceback keeps neither.
                await send(
                    context,
                    await service.workers.run(self._steps(await receive(context, share), share)),
                )

    def _steps(self, message: bytes, share: Share) -> Steps[bytes]:
        yield cost_of_copying(len(message))
        request = parse(predict_pb2.PredictRequest.FromString, message)
        version = self._model.find(request.model_spec)
        steps = version.predict(request, share, as_content=self._as_content)
        del message, request  # the steps keep what they need
        return (yield from steps)

    async def _metadata(self, request: Any, context: Any) -> Any:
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
    def __init__(self, model: Model) -> None:
        self._model = model

    async def GetModelStatus(self, request: Any, context: Any) -> Any:
        return self._model.status(request.model_spec)

    async def HandleReloadConfigRequest(self, request: Any, context: Any) -> None:
        raise Refusal(Code.UNIMPLEMENTED, "Only tensorflow_model_server has this.")
