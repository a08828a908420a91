"""TensorFlow Serving's REST routes."""

from __future__ import annotations

from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from google.protobuf.json_format import MessageToDict

from serving.embedded.model import Model
from serving.embedded.refusal import Code, Refusal, invalid
from serving.embedded.rest_json import predict_json
from serving.embedded.version import MAX_REQUEST_BYTES
from serving.embedded.workers import Workers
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
    Code.RESOURCE_EXHAUSTED: 429,
    Code.UNAVAILABLE: 503,
}
_STATES = get_model_status_pb2.ModelVersionStatus.State


def rest_application(model: Model, workers: Workers) -> web.Application:
    async def status(request: web.Request) -> web.Response:
        entries = model.status(_model_spec(request)).model_version_status
        return web.json_response({"model_version_status": [_status_json(e) for e in entries]})

    async def metadata(request: web.Request) -> web.Response:
        version = model.find(_model_spec(request))
        signatures = {
            name: MessageToDict(signature, preserving_proto_field_name=True)
            for name, signature in version.signatures.items()
        }
        spec = {"name": model.name, "signature_name": "", "version": str(version.number)}
        return web.json_response(
            {"model_spec": spec, "metadata": {"signature_def": {"signature_def": signatures}}}
        )

    async def predict(request: web.Request) -> web.Response:
        body = await request.read()
        version = model.find(_model_spec(request))
        return web.json_response(text=await workers.run(lambda: predict_json(version, body)))

    application = web.Application(middlewares=[_errors_as_json], client_max_size=MAX_REQUEST_BYTES)
    for path in _MODEL_PATHS:
        application.router.add_get(path, status)
        application.router.add_get(f"{path}/metadata", metadata)
        application.router.add_post(f"{path}:predict", predict)
    return application


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as refusal:
        message, status = str(refusal), _HTTP_STATUSES.get(refusal.code, 500)
    except web.HTTPRequestEntityTooLarge as error:
        message, status = f"The body is over {MAX_REQUEST_BYTES:,} bytes.", error.status
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed):
        message, status = f"Malformed request: {request.method} {request.path}", 400
    return web.json_response({"error": message}, status=status)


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
