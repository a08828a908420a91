"""A tiny SavedModel whose requests a test can hold in flight, with no clock involved.

Its `held` signature opens two named pipes in turn, and opening one waits for a reader.
"""

import os

from serving.protocol import prediction_log_pb2, tf
from tests.serving.harness import request

STRINGS = tf.TensorSpec([None], tf.string)


def save_gate_model(folder):
    module = tf.Module()
    module.step = tf.Variable([1, 1, 1, 1])

    @tf.function(input_signature=[STRINGS], autograph=False)
    def length(text):
        lengths = tf.strings.length(text)
        with tf.control_dependencies([tf.debugging.assert_positive(lengths, "empty" * 500)]):
            return {"length": lengths * module.step[0]}

    @tf.function(input_signature=[STRINGS], autograph=False)
    def held(pipes):
        tf.io.write_file(pipes[0], "")
        tf.io.write_file(pipes[1], "")
        return {"passed": tf.constant([1])}

    @tf.function(input_signature=[STRINGS], autograph=False)
    def echo(text):
        return {"text": text}

    signatures = {"serving_default": length, "held": held, "echo": echo}
    tf.saved_model.save(module, str(folder), signatures)
    write_warmup(folder, "gout")


def write_warmup(folder, text):
    (folder / "assets.extra").mkdir(exist_ok=True)
    log = prediction_log_pb2.PredictionLog(predict_log={"request": request({"text": [text]})})
    with tf.io.TFRecordWriter(str(folder / "assets.extra/tf_serving_warmup_requests")) as writer:
        writer.write(log.SerializeToString())


class Gate:
    """Holds one request."""

    def __init__(self, folder):
        folder.mkdir()
        self.pipes = [str(folder / "entrance"), str(folder / "exit")]
        for pipe in self.pipes:
            os.mkfifo(pipe)
        self._readers = []  # kept open, or the model could miss them

    def await_request(self):
        self._open(self.pipes[0], os.O_RDONLY)

    def release(self):
        self._open(self.pipes[1], os.O_RDONLY | os.O_NONBLOCK)

    def hold(self, server):
        """Send a request, and return its future once the model is running it."""
        future = server.stub.Predict.future(request({"pipes": self.pipes}, "held"))
        self.await_request()
        return future

    def _open(self, pipe, mode):
        self._readers.append(os.open(pipe, mode))

    def __del__(self):
        for reader in self._readers:
            os.close(reader)
