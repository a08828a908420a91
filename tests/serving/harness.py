"""Servers on loopback ports, and requests made of the generated stubs."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families

from serving.protocol import (
    get_model_status_pb2,
    grpc,
    model_service_pb2_grpc,
    predict_pb2,
    prediction_service_pb2_grpc,
    tf,
)

NAME = "orthner"
REAL_SERVER = shutil.which("tensorflow_model_server")
EMBEDDED = (sys.executable, "-m", "serving.server")
PATIENCE = 300  # seconds; only a hang takes this long
State = get_model_status_pb2.ModelVersionStatus


def with_limits(**limits):
    """The embedded server's command, with limits that a test need not wait long for."""
    change = f"from serving.embedded import limits; vars(limits).update({limits})"
    start = "import runpy; runpy.run_module('serving.server', run_name='__main__')"
    return (sys.executable, "-c", f"{change}; {start}")


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


def publish(export, base, number, *, damage=None):
    """Copy a version in as a deployment should: under another name, and then renamed."""
    staged = shutil.copytree(export, base / ".staged")
    if damage:
        damage(staged)
    staged.rename(base / str(number))


def cut_variables(folder):
    for path in Path(folder, "variables").glob("*.data-*"):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def _tensor(value):
    if isinstance(value, list) and value and isinstance(value[0], str):
        value = np.array(value, object)  # or NumPy pads each text to the longest
    return tf.make_tensor_proto(value)


def request(inputs, signature="", outputs=(), **model_spec):
    """A PredictRequest. Lists and arrays are encoded by TensorFlow, not by the code under test."""
    return predict_pb2.PredictRequest(
        model_spec={"name": NAME, "signature_name": signature, **model_spec},
        inputs={alias: _tensor(value) for alias, value in inputs.items()},
        output_filter=outputs,
    )


def spans(documents):
    return [[(e.start, e.end, e.label, e.text) for e in d.entities] for d in documents]


def scores(documents):
    return [entity.score for document in documents for entity in document.entities]


class Server:
    """A server's process, from the moment that it answers."""

    def __init__(self, base, *flags, command=EMBEDDED):
        self.base = base
        self.port, self.rest_port = free_ports(2)
        self.target = f"127.0.0.1:{self.port}"
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        place = [f"--port={self.port}", f"--rest_api_port={self.rest_port}"]
        model = [f"--model_name={NAME}", *([f"--model_base_path={base}"] if base else [])]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, *place, *model, *flags], stdout=log, stderr=log
            )
        self.channel = grpc.insecure_channel(self.target, [("grpc.max_receive_message_length", -1)])
        self.stub = prediction_service_pb2_grpc.PredictionServiceStub(self.channel)
        self.model_stub = model_service_pb2_grpc.ModelServiceStub(self.channel)

    def __enter__(self):
        try:
            wait_until(self._listens)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.channel.close()
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    def log(self):
        return self._log.read_text()

    def memory(self):
        return psutil.Process(self.process.pid).memory_info().rss

    def predict(self, inputs, signature="", outputs=()):
        reply = self.stub.Predict(request(inputs, signature, outputs), PATIENCE)
        return {alias: tf.make_ndarray(tensor) for alias, tensor in reply.outputs.items()}

    def states(self):
        """Each version's state, and whether it failed."""
        asked = get_model_status_pb2.GetModelStatusRequest(model_spec={"name": NAME})
        entries = self.model_stub.GetModelStatus(asked, PATIENCE).model_version_status
        return {entry.version: (entry.state, bool(entry.status.error_code)) for entry in entries}

    def await_serving(self, number):
        wait_until(lambda: self.states().get(number) == (State.AVAILABLE, False))

    def await_failure(self, number):
        wait_until(lambda: self.states().get(number) == (State.END, True))

    def http(self, path, body=None, headers=()):
        """The status and the body of a GET, or of a POST if there is a body."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        url = f"http://127.0.0.1:{self.rest_port}{path}"
        asked = urllib.request.Request(url, data, dict(headers))
        try:
            with urllib.request.urlopen(asked, timeout=PATIENCE) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read()

    def rest(self, path, body=None, headers=()):
        status, reply = self.http(f"/v1/models/{path}", body, headers)
        return status, json.loads(reply)

    @contextmanager
    def posted(self, path, body):
        """Send a request, read nothing, and hang up at the end."""
        head = f"POST /v1/models/{path} HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", self.rest_port)) as connection:
            connection.sendall(head.encode() + body)
            yield

    def metric(self, name, **labels):
        page = self.http("/monitoring/prometheus/metrics")[1].decode()
        samples = [s for family in text_string_to_metric_families(page) for s in family.samples]
        return sum(s.value for s in samples if (s.name, s.labels) == (name, labels))

    def _listens(self):
        assert self.process.poll() is None, self.log()
        with socket.socket() as probe:  # REST opens last
            return probe.connect_ex(("127.0.0.1", self.rest_port)) == 0
