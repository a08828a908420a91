"""The files for TensorFlow Serving's own image."""

import json
import re

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.wrappers_pb2 import Int64Value
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from serving.remote import RemoteBackend
from tests.support import ROOT

DEPLOY = ROOT / "serving" / "deploy"


def batching_parameters():
    """tensorflow-serving-api leaves this message out, so these are the fields that are safe."""
    file = descriptor_pb2.FileDescriptorProto(
        name="batching.proto", dependency=[Int64Value.DESCRIPTOR.file.name]
    )
    message = file.message_type.add(name="BatchingParameters")
    names = ["max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads"]
    for number, name in enumerate(names, start=1):
        message.field.add(
            name=name, number=number, type="TYPE_MESSAGE", type_name=".google.protobuf.Int64Value"
        )
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(Int64Value.DESCRIPTOR.file.serialized_pb)
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(message.name))()


def test_the_batcher_takes_the_clients_largest_request():
    parameters = text_format.Parse((DEPLOY / "batching.config").read_text(), batching_parameters())
    assert parameters.max_batch_size.value >= RemoteBackend.max_rows


def test_the_model_is_where_compose_mounts_it():
    config = text_format.Parse((DEPLOY / "models.config").read_text(), ModelServerConfig())
    (model,) = config.model_config_list.config
    assert (model.name, model.model_platform) == ("orthner", "tensorflow")
    assert not model.version_labels  # a label in the first configuration fails start-up
    assert f"target: {model.base_path}\n" in (DEPLOY / "compose.yaml").read_text()


def test_the_image_is_pinned_and_holds_the_files_that_it_names():
    lines = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    steps = dict(line.split(" ", 1) for line in lines if line and not line.startswith("#"))
    assert re.fullmatch(r"tensorflow/serving:\d+\.\d+\.\d+", steps["FROM"])
    *files, folder = steps["COPY"].split()
    named = [flag.split("=")[1] for flag in json.loads(steps["ENTRYPOINT"]) if "_file=" in flag]
    assert named == [folder + file for file in files]
    assert all((DEPLOY / file).is_file() for file in files)


def test_the_image_has_threads_for_dozens_of_clients():
    (threads,) = re.findall(r"--grpc_max_threads=(\d+)", (DEPLOY / "Dockerfile").read_text())
    assert int(threads) >= 48 * RemoteBackend.in_flight
