"""Loads the model, opens the ports, watches for versions, and stops when told to."""

from __future__ import annotations

import asyncio
import logging
import os
import signal
import sys

from aiohttp import web

from keras_orthner.errors import OrthnerError
from serving.embedded import limits
from serving.embedded.grpc_api import grpc_server
from serving.embedded.model import Model
from serving.embedded.rest_api import rest_application
from serving.embedded.service import Service
from serving.embedded.settings import Settings
from serving.protocol import grpc

# How long a thread that is encoding a large reply may keep the others from running Python.
_SWITCH_SECONDS = 0.0005
_log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT, and then end the process."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    asyncio.run(_serve(Model(settings.model_name, settings.base), settings))


async def _serve(model: Model, settings: Settings) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stopping.set)
    service = Service(model, settings.threads)
    server = await grpc_server(service, as_content=settings.as_content)
    rest = web.AppRunner(rest_application(service), handler_cancellation=True, lingering_time=0)
    await rest.setup()
    watching = asyncio.create_task(_watch(model, settings.poll_seconds))
    try:
        places = await _listen(server, rest, settings)
        _log.info("Serving version %d of %r: %s.", model.number, model.name, places)
        await stopping.wait()
        _log.info("Stopping once the requests in flight are answered.")
    finally:
        watching.cancel()
        closing = [server.stop(limits.GRACE_SECONDS), rest.cleanup()]
        await asyncio.wait([asyncio.create_task(c) for c in closing], timeout=limits.GRACE_SECONDS)
    # An ordinary exit waits for each thread, and nothing can interrupt one inside TensorFlow.
    logging.shutdown()
    os._exit(0)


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
