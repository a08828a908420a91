"""Requests that are hard on a server of our own, on loopback. Each returns what came of it."""

from __future__ import annotations

import http.client
import socket
import struct
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import NamedTuple

import grpc
import h2.connection
import h2.events

LOOPBACK = "127.0.0.1"
PREDICT = "/tensorflow.serving.PredictionService/Predict"
UNANSWERED = "unanswered"
_STATUS_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}
_BLOCK = bytes(2**18)


class Sender(NamedTuple):
    """Calls `request(seconds)` up to `times` times, and waits `patience` seconds for each."""

    request: Callable[[float], str]
    times: int = 1
    patience: float = 60


def send_all(senders: Sequence[Sender], seconds: float) -> Counter[str]:
    """All at once, each spreading its requests over `seconds`, and none for longer."""
    end = time.monotonic() + seconds

    def send(sender: Sender) -> list[str]:
        outcomes: list[str] = []
        while len(outcomes) < sender.times and (left := end - time.monotonic()) > 0.1:
            outcomes.append(sender.request(min(left, sender.patience)))
            due = end - seconds * (1 - len(outcomes) / sender.times)
            time.sleep(max(0, due - time.monotonic()))
        return outcomes

    with ThreadPoolExecutor(len(senders) or 1) as pool:
        return Counter(outcome for outcomes in pool.map(send, senders) for outcome in outcomes)


def post(port: int, path: str, body: bytes, seconds: float) -> str:
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=seconds)) as connection:
        try:
            connection.request("POST", path, body)
            reply = connection.getresponse()
            reply.read()
        except (OSError, http.client.HTTPException):
            return UNANSWERED
    return str(reply.status)


def call(port: int, message: bytes, seconds: float) -> str:
    options = [("grpc.max_receive_message_length", -1)]
    with grpc.insecure_channel(f"{LOOPBACK}:{port}", options) as channel:
        return str(channel.unary_unary(PREDICT).future(message, seconds).code().name)


def stalled_post(port: int, path: str, sent: int, seconds: float) -> str:
    """Announce a megabyte more than is sent."""
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=seconds)) as connection:
        end = time.monotonic() + seconds
        try:
            connection.putrequest("POST", path)
            connection.putheader("Content-Length", str(sent + 10**6))
            connection.endheaders()
            with suppress(OSError):  # the refusal can come first
                for done in range(0, sent, len(_BLOCK)):
                    if time.monotonic() > end:
                        break
                    connection.send(_BLOCK[: sent - done])
            connection.sock.settimeout(max(0.01, end - time.monotonic()))
            return str(connection.getresponse().status)
        except (OSError, http.client.HTTPException):
            return UNANSWERED


def stalled_call(port: int, method: str, sent: int, seconds: float) -> str:
    """The same over gRPC, whose own client cannot stop inside a message."""
    end = time.monotonic() + seconds
    client = h2.connection.H2Connection()
    client.initiate_connection()
    place = {":method": "POST", ":scheme": "http", ":authority": LOOPBACK, ":path": method}
    client.send_headers(
        1, [*place.items(), ("content-type", "application/grpc"), ("te", "trailers")]
    )
    client.send_data(1, struct.pack(">BI", 0, sent + 10**6))
    with socket.create_connection((LOOPBACK, port), seconds) as connection, suppress(OSError):
        while (left := end - time.monotonic()) > 0:
            connection.settimeout(left)
            while size := min(
                sent,
                len(_BLOCK),
                client.local_flow_control_window(1),
                client.max_outbound_frame_size,
            ):
                client.send_data(1, _BLOCK[:size])
                connection.sendall(client.data_to_send())
                sent -= size
            connection.sendall(client.data_to_send())
            if not (data := connection.recv(2**16)):
                break
            for event in client.receive_data(data):
                if isinstance(event, h2.events.ResponseReceived | h2.events.TrailersReceived):
                    if status := dict(event.headers or ()).get(b"grpc-status"):
                        return str(_STATUS_NAMES[int(status)])
                elif isinstance(event, h2.events.StreamReset):
                    return UNANSWERED
    return UNANSWERED
