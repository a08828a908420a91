import numpy as np
import pytest

from keras_orthner import OrthnerError
from train import runs
from train.loop.checkpoints import Progress, load_checkpoint, save_checkpoint


def test_a_cut_checkpoint_is_named_and_may_be_deleted(tmp_path):
    path, history = tmp_path / "state.npz", [{"epoch": 1, "dev_f1": 0.5}]
    save_checkpoint(path, Progress(history, [np.ones(50)]), [])
    assert load_checkpoint(path, []).history == history
    whole = path.read_bytes()
    for damaged in (b"", whole[:3], whole[:300], whole[:-5], whole[:300] + b"xx" + whole[302:]):
        path.write_bytes(damaged)
        with pytest.raises(OrthnerError, match=r"state\.npz: .*delete it"):
            load_checkpoint(path, [])
    path.unlink()
    assert load_checkpoint(path, []) == Progress()


@pytest.mark.parametrize("content", [b"", b'{"seed": ', b"[]", b"\xff"])
def test_a_damaged_config_is_named(tmp_path, content):
    (tmp_path / runs.CHECKPOINT).mkdir()
    (tmp_path / runs.CONFIG).write_bytes(content)
    with (
        pytest.raises(OrthnerError, match=r"config\.json: .*damaged"),
        runs.claim(tmp_path, {"seed": 1}, resume=True),
    ):
        pass
