from contextlib import ExitStack

import pytest

from keras_orthner import Tagger
from keras_orthner.stored import find_export
from tests.linking import isolate
from tests.serving.harness import REAL_SERVER, Server
from tests.support import ROOT


@pytest.fixture(scope="session")
def export(sample_run):
    return find_export(sample_run)


@pytest.fixture(scope="session")
def local(export):
    """On the SavedModel, as the servers are. The default engine rounds to 8 bits."""
    with Tagger.load(export, engine="tensorflow") as tagger:
        yield tagger


@pytest.fixture(scope="session")
def embedded(export, tmp_path_factory):
    """The embedded server on the sample model. Do not change its versions."""
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            isolate(patch, tmp_path_factory.mktemp("home"))
            server = running.enter_context(Server(export.parent, "--grpc_max_threads=2"))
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
