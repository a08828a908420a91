"""TensorFlow Serving's REST routes, and beside them `:tag` and `/health`."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from google.protobuf.json_format import MessageToDict
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from serving.embedded.documents import tag_json
from serving.embedded.memory import Share
from serving.embedded.refusal import Code, Refusal, invalid
from serving.embedded.rest_json import predict_json
from serving.embedded.rest_transfer import BodyTooLarge, receive, refuse_unread, send
from serving.embedded.service import Service
from serving.embedded.steps import Steps
from serving.embedded.version import Version
from serving.protocol import get_model_status_pb2, model_pb2

_MODEL_PATHS = (
    "/v1/models/{name:[^/:]+}",
    "/v1/models/{name:[^/:]+}/versions/{version:[0-9]+}",
    "/v1/models/{name:[^/:]+}/labels/{label:[^/:]+}",
)
_HTTP_STATUSES = {
    Code.INVALID_ARGUMENT: 400,
    Code.FAILED_PRECONDITION: 400,
    Code.NOT_FOUND: 404,
    Code.ABORTED: 408,
    Code.RESOURCE_EXHAUSTED: 429,
    Code.UNAVAILABLE: 503,
}
_STATES = get_model_status_pb2.ModelVersionStatus.State
_DISCARDING = web.AppKey("discarding", asyncio.Lock)
_Answer = Callable[[bytearray, Version, Share], Steps[list[bytes]]]


def rest_application(service: Service) -> web.Application:
    model = service.model

    def find(request: web.Request) -> Version:
        return model.find(_model_spec(request))

    async def status(request: web.Request) -> web.Response:
        entries = model.status(_model_spec(request)).model_version_status
        return web.json_response({"model_version_status": [_status_json(e) for e in entries]})

    async def metadata(request: web.Request) -> web.Response:
        version = find(request)
        signatures = {
            name: MessageToDict(signature, preserving_proto_field_name=True)
            for name, signature in version.signatures.items()
        }
        spec = {"name": model.name, "signature_name": "", "version": str(version.number)}
        return web.json_response(
            {"model_spec": spec, "metadata": {"signature_def": {"signature_def": signatures}}}
        )

    def posted(api: str, answer: _Answer, content_type: str) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            with service.metrics.request(api), service.memory.share() as share:
                # No name holds the body or the reply, so that a traceback keeps neither.
                return await send(
                    request,
                    await service.workers.run(
                        answer(await receive(request, share), find(request), share)
                    ),
                    content_type,
                )

        return handle

    async def health(request: web.Request) -> web.Response:
        return web.json_response({"model": model.name, "version": model.number})

    async def metrics(request: web.Request) -> web.Response:
        text = generate_latest(service.metrics.registry)
        return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})

    predict = posted("rest", predict_json, "application/json")
    tag = posted("tag", tag_json, "application/jsonl")
    application = web.Application(middlewares=[_errors_as_json])
    application[_DISCARDING] = asyncio.Lock()
    application.router.add_get("/health", health)
    application.router.add_get("/monitoring/prometheus/metrics", metrics)
    for path in _MODEL_PATHS:
        application.router.add_get(path, status)
        application.router.add_get(f"{path}/metadata", metadata)
        application.router.add_post(f"{path}:predict", predict)
        application.router.add_post(f"{path}:tag", tag)
    return application


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except BodyTooLarge as refusal:
        message, status = str(refusal), 413
    except Refusal as refusal:
        message, status = str(refusal), _HTTP_STATUSES.get(refusal.code, 500)
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed):
        message, status = f"Malformed request: {request.method} {request.path}", 400
    response = web.json_response({"error": message}, status=status)
    if not request.content.is_eof():
        await refuse_unread(request, response, request.app[_DISCARDING])
    return response


def _model_spec(request: web.Request) -> Any:
    parts = request.match_info
    try:
        version = {"value": int(parts["version"])} if "version" in parts else None
        return model_pb2.ModelSpec(
            name=parts["name"], version=version, version_label=parts.get("label")
        )
    except ValueError as error:
        raise invalid(f"Malformed model name or version in {request.path}") from error


def _status_json(entry: Any) -> dict[str, Any]:
    # Protobuf's JSON leaves out default values, which the real server spells out.
    status = MessageToDict(entry.status, preserving_proto_field_name=True)
    return {
        "version": str(entry.version),
        "state": _STATES.Name(entry.state),
        "status": {"error_code": "OK", "error_message": "", **status},
    }
