"""A request that is not answered, with the status that TensorFlow Serving would give it."""

from __future__ import annotations

from serving.embedded import limits
from serving.protocol import grpc

Code = grpc.StatusCode
_MAX_BYTES = 1024  # a longer message could overflow the client's limit on gRPC metadata


class Refusal(Exception):
    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        encoded = message.encode(errors="replace")
        ending = "...TRUNCATED" if len(encoded) > _MAX_BYTES else ""
        super().__init__(encoded[:_MAX_BYTES].decode(errors="ignore") + ending)
        self.code = code


def invalid(message: str) -> Refusal:
    return Refusal(Code.INVALID_ARGUMENT, message)


def too_slow(transfer: str) -> Refusal:
    return Refusal(
        Code.ABORTED, f"{transfer} took longer than the limit of {limits.TRANSFER_SECONDS:g} s."
    )
