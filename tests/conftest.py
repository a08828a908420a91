import hypothesis
import pytest

from keras_orthner.runtime import import_tensorflow
from tests.support import SHARED, run_module

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tf():
    return import_tensorflow()


@pytest.fixture(scope="session")
def shared():
    """The real corpora and files, where they lie beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the real corpora and files are not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    """A finished run on the sample corpus, trained once for all tests. Do not change it."""
    run = tmp_path_factory.mktemp("sample") / "run"
    run_module("train.fit", "--corpus", "sample", "--output", run, check=True)
    return run
