"""Loads the model, opens the ports, watches for versions, and stops when told to."""

from __future__ import annotations

import asyncio
import logging
import signal

from aiohttp import web

from keras_orthner.errors import OrthnerError
from serving.embedded.grpc_api import grpc_server
from serving.embedded.model import Model
from serving.embedded.rest_api import rest_application
from serving.embedded.settings import Settings
from serving.embedded.workers import Workers
from serving.protocol import grpc

_GRACE_SECONDS = 30
_log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Return after SIGTERM or SIGINT, once the requests in flight have been answered."""
    asyncio.run(_serve(Model(settings.model_name, settings.base), settings))


async def _serve(model: Model, settings: Settings) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stopping.set)
    workers = Workers(settings.threads)
    server = await grpc_server(model, workers, as_content=settings.as_content)
    rest = web.AppRunner(
        rest_application(model, workers), handler_cancellation=True, shutdown_timeout=_GRACE_SECONDS
    )
    await rest.setup()
    watching = asyncio.create_task(_watch(model, settings.poll_seconds))
    try:
        places = await _listen(server, rest, settings)
        _log.info("Serving version %d of %r: %s.", model.number, model.name, places)
        await stopping.wait()
        _log.info("Stopping once the requests in flight are answered.")
    finally:
        watching.cancel()
        await asyncio.gather(server.stop(_GRACE_SECONDS), rest.cleanup())


async def _listen(server: grpc.aio.Server, rest: web.AppRunner, settings: Settings) -> str:
    flag, address = "--port", settings.address(settings.grpc_port)
    places = f"gRPC on {address}"
    try:
        server.add_insecure_port(address)
        await server.start()
        if settings.rest_port:
            flag, address = "--rest_api_port", settings.address(settings.rest_port)
            await web.TCPSite(rest, settings.host, settings.rest_port).start()
            places += f", REST on {address}"
    except (RuntimeError, OSError) as error:
        raise OrthnerError(
            f"Cannot listen on {address}: it is taken, or not this machine's to use. "
            f"Choose another {flag} or --host."
        ) from error
    return places


async def _watch(model: Model, seconds: int) -> None:
    while seconds:
        await asyncio.sleep(seconds)
        await asyncio.to_thread(model.refresh)
