"""Bounds the time and the memory that an HTTP request's upload and reply may take."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from aiohttp import web

from serving.embedded import limits
from serving.embedded.memory import Share
from serving.embedded.refusal import Code, Refusal, invalid, too_slow

_DISCARD_SECONDS = 10
_DISCARD_PAUSE = 0.002  # before each chunk, of whichever connection


class BodyTooLarge(Refusal):
    def __init__(self) -> None:
        limit = limits.MAX_REQUEST_BYTES
        super().__init__(Code.INVALID_ARGUMENT, f"The body is over the limit of {limit:,} bytes.")


async def receive(request: web.Request, share: Share) -> bytearray:
    reserved = request.content_length or 0
    if reserved > limits.MAX_REQUEST_BYTES:
        raise BodyTooLarge
    share.add(reserved)  # at once, or many uploads would each fill memory before being refused
    body = bytearray()

    async def read() -> None:
        async for chunk in request.content.iter_any():
            size = len(body) + len(chunk)
            if size > limits.MAX_REQUEST_BYTES:
                raise BodyTooLarge
            if size > reserved:  # it is compressed, or of no stated length
                share.add(size - max(reserved, len(body)))
            body.extend(chunk)

    try:
        await asyncio.wait_for(read(), limits.TRANSFER_SECONDS)
        return body
    except BaseException as error:
        body.clear()  # the traceback would keep it
        if isinstance(error, asyncio.TimeoutError):
            raise too_slow("Sending the request") from None
        if isinstance(error, ConnectionError):
            raise Refusal(Code.CANCELLED, "The client hung up.") from None
        if isinstance(error, web.RequestPayloadError):
            raise invalid("The body is not in the encoding that its headers name.") from None
        raise


async def refuse_unread(request: web.Request, response: web.Response, turns: asyncio.Lock) -> None:
    """Answer, and discard the rest of the body, since many clients read nothing until it is sent.

    aiohttp would do so at full speed, and many refused uploads would then delay all requests.
    """

    async def discard() -> None:
        while await request.content.readany():
            async with turns:
                await asyncio.sleep(_DISCARD_PAUSE)

    response.force_close()
    with suppress(asyncio.TimeoutError, ConnectionError, web.RequestPayloadError):
        await response.prepare(request)
        await response.write_eof()
        await asyncio.wait_for(discard(), _DISCARD_SECONDS)


async def send(request: web.Request, chunks: list[bytes], content_type: str) -> web.StreamResponse:
    """Empties `chunks`. A client that is too slow to take them loses its connection."""
    response = web.StreamResponse(headers={"Content-Type": f"{content_type}; charset=utf-8"})
    response.content_length = sum(map(len, chunks))
    try:
        await asyncio.wait_for(_write(request, response, chunks), limits.TRANSFER_SECONDS)
    except (asyncio.TimeoutError, ConnectionError):
        if request.transport:
            request.transport.abort()
        raise too_slow("Taking the reply") from None
    finally:
        chunks.clear()
    return response


async def _write(
    request: web.Request, response: web.StreamResponse, chunks: Sequence[bytes]
) -> None:
    await response.prepare(request)
    for chunk in chunks:
        await response.write(chunk)
    await response.write_eof()
