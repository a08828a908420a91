"""The `orthner` command as a program, which `python -m keras_orthner` also runs."""

import gc
import sys
from pathlib import Path

from keras_orthner.commands.main import REGISTERED, main


def program(name: str = "orthner") -> int:
    if REGISTERED.keys() & sys.argv[1:2]:
        _import_nothing_from_the_working_folder()
    else:
        # TensorFlow imports Keras if it can, and Keras pandas: a second and 90 MB for no export.
        sys.modules["keras"] = None  # type: ignore[assignment]
        # Tagging's threads wait this long for the interpreter lock while we link and write.
        sys.setswitchinterval(0.001)
        gc.set_threshold(50_000)  # mentions are many, and form no cycles
    return main(program=name)


def _import_nothing_from_the_working_folder() -> None:
    """Or a user's own `train.py`, `export.py` or `serving.py` would be run in place of ours.

    `python -m` puts the folder on the path, and so does a dot or an empty entry in PYTHONPATH.
    Processes that `multiprocessing` starts are given the path as it is left here.
    """
    try:
        here = Path.cwd().resolve()
    except FileNotFoundError:
        return
    if here != Path(__file__).resolve().parents[1]:  # in a checkout, they are ours
        sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]


if __name__ == "__main__":
    sys.exit(program("python -m keras_orthner"))
