"""Bounds the time and the memory that a gRPC call's upload and reply may take.

gRPC reads a unary call's message before its handler starts, for however long that takes. On the
wire such a call is a stream of one message, so the handlers here are streams, and do the reading.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from google.protobuf.message import DecodeError

from serving.embedded import limits
from serving.embedded.memory import Memory, Share
from serving.embedded.refusal import Refusal, invalid, too_slow
from serving.protocol import grpc

# A message that is not whole after a quarter of a second is an upload. The time is counted in
# ticks, so that a pause of the whole process does not make uploads of all.
_TICKS, _TICK_SECONDS = 10, 0.025
_MAX_QUESTION_BYTES = 2**16  # of a call that carries no tensors


async def receive(context: Any, share: Share) -> bytes:
    reading = asyncio.ensure_future(context.read())
    try:
        for _ in range(_TICKS):
            if (await asyncio.wait([reading], timeout=_TICK_SECONDS))[0]:
                break
        else:
            share.add(limits.MAX_REQUEST_BYTES)  # gRPC tells a message's size only at its end
            if not (await asyncio.wait([reading], timeout=limits.TRANSFER_SECONDS))[0]:
                raise too_slow("Sending the request")
            share.remove(limits.MAX_REQUEST_BYTES)
        if reading.result() is grpc.aio.EOF:
            raise invalid("The call has no message.")
        share.add(len(reading.result()))
        return bytes(reading.result())
    finally:
        reading.cancel()
        del reading  # a refusal's traceback would keep the message


async def send(context: Any, message: bytes) -> None:
    try:
        await asyncio.wait_for(context.write(message), limits.TRANSFER_SECONDS)
    except asyncio.TimeoutError:
        raise too_slow("Taking the reply") from None


def parse(deserialize: Callable[[bytes], Any], message: bytes) -> Any:
    try:
        return deserialize(message)
    except DecodeError as error:
        raise invalid(f"The request is malformed: {error}.") from error


@asynccontextmanager
async def refusals_as_statuses(context: Any) -> AsyncIterator[None]:
    try:
        yield
    except Refusal as refusal:
        context.set_code(refusal.code)
        context.set_details(str(refusal))


class BoundedQuestions(grpc.aio.ServerInterceptor):
    """Gives the same bounds to the calls whose handlers are not streams."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        handler = await continuation(handler_call_details)
        if handler is None or handler.request_streaming:
            return handler

        async def question(context: Any) -> Any:
            with self._memory.share() as share:
                message = await receive(context, share)
            if len(message) <= _MAX_QUESTION_BYTES:
                return parse(handler.request_deserializer, message)
            del message
            raise invalid(
                f"This call's request is over the limit of {_MAX_QUESTION_BYTES:,} bytes."
            )

        async def answer(_: object, context: Any) -> None:
            async with refusals_as_statuses(context):
                if handler.unary_unary:
                    await context.write(await handler.unary_unary(await question(context), context))
                else:
                    await handler.unary_stream(await question(context), context)

        return grpc.stream_stream_rpc_method_handler(answer, None, handler.response_serializer)
