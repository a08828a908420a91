"""The `orthner` command as a program, which `python -m keras_orthner` also runs."""

import sys

from keras_orthner.commands.main import main


def program() -> int:
    # TensorFlow imports Keras if it can, and Keras pandas: a second and 90 MB that no export needs.
    sys.modules["keras"] = None  # type: ignore[assignment]
    return main()


if __name__ == "__main__":
    sys.exit(program())
