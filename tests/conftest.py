import importlib
import os
from pathlib import Path

import hypothesis
import pytest
from filelock import FileLock

from keras_orthner.runtime import import_tensorflow
from tests.support import SHARED, run_module

# After a test has used gRPC, its fork handler now and then aborts a later test's forked child.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tf():
    return import_tensorflow()


@pytest.fixture(scope="session", params=["numpy", "tensorflow"])
def ops(request):
    return importlib.import_module(f"keras_orthner.inference.ops.{request.param}_ops")


@pytest.fixture(scope="session")
def shared():
    """The real corpora and files, where they lie beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the real corpora and files are not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    """A finished run on the sample corpus, trained once for all tests. Do not change it."""
    if ready := os.environ.get("ORTHNER_TEST_RUN"):  # saves the training while you work on a test
        return Path(ready)
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    run = folder / "sample-run"
    with FileLock(folder / "sample-run.lock"):
        if not (run / "metrics.json").exists():
            arguments = ("--corpus", "sample", "--epochs", 20, "--threads", 1, "--resume")
            run_module("train.fit", *arguments, "--output", run, check=True)
    return run
