import pytest

from keras_orthner import Tagger
from keras_orthner.stored import find_export
from tests.serving.harness import REAL_SERVER, Server
from tests.support import ROOT


@pytest.fixture(scope="session")
def export(sample_run):
    return find_export(sample_run)


@pytest.fixture(scope="session")
def local(export):
    """On the server's engine, so that their scores agree."""
    with Tagger.load(export, engine="tensorflow") as tagger:
        yield tagger


@pytest.fixture(scope="session")
def embedded(export):
    """The embedded server on the sample model. Do not change its versions."""
    with Server(export.parent, "--grpc_max_threads=2") as server:
        yield server


@pytest.fixture(scope="session")
def real(export):
    batching = f"--batching_parameters_file={ROOT / 'serving/deploy/batching.config'}"
    with Server(export.parent, "--enable_batching", batching, command=[REAL_SERVER]) as server:
        yield server


@pytest.fixture(scope="session", params=["embedded", "real"] if REAL_SERVER else ["embedded"])
def server(request):
    """The embedded server, and tensorflow_model_server too where it is on the PATH."""
    return request.getfixturevalue(request.param)
