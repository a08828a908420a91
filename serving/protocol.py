"""gRPC and TensorFlow Serving's messages, imported quietly.

The messages import all of TensorFlow, so the commands import this module only once their
arguments are known to be good.
"""

import os

from keras_orthner.runtime import import_tensorflow

# gRPC would log a failed handshake or a taken port beside the one line that reports it.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
tf = import_tensorflow()

import grpc  # noqa: E402
from tensorflow_serving.apis import (  # noqa: E402
    get_model_metadata_pb2,
    get_model_status_pb2,
    model_pb2,
    model_service_pb2_grpc,
    predict_pb2,
    prediction_log_pb2,
    prediction_service_pb2_grpc,
)

__all__ = [
    "get_model_metadata_pb2",
    "get_model_status_pb2",
    "grpc",
    "model_pb2",
    "model_service_pb2_grpc",
    "predict_pb2",
    "prediction_log_pb2",
    "prediction_service_pb2_grpc",
    "tf",
]
