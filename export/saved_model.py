"""`python -m export.saved_model RUN --to BASE`: publishes a model as BASE's next version."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from export.publishing import check, publish
from keras_orthner.commands.shell import Parser, run
from keras_orthner.errors import OrthnerError
from keras_orthner.stored import find_export


def main(argv: Sequence[str] | None = None) -> int:
    return run(lambda: _export(argv))


def _export(argv: Sequence[str] | None) -> None:
    parser = Parser(
        "python -m export.saved_model",
        "Publish a model as the next version in a folder that TensorFlow Serving watches.",
    )
    parser.add_argument(
        "model",
        nargs="?",
        metavar="RUN",
        help="a run, a base of versions or one version (default: the pretrained model)",
    )
    parser.add_argument(
        "--to", type=Path, required=True, metavar="BASE", help="the folder of numbered versions"
    )
    arguments = parser.parse_args(argv)
    source, base = find_export(arguments.model), arguments.to
    if base.resolve().is_relative_to(source.resolve()):
        raise OrthnerError(f"{base} lies in the model itself. Name a folder outside {source}.")
    check(source)  # so that a fault is reported under the name that the user knows
    print(publish(base, lambda draft: _copy(source, draft)))


def _copy(source: Path, target: Path) -> None:
    """The graph is copied, not built again: a model is always run by the rules it was trained by.

    Permissions are not copied, since an installed model's folders may be read-only.
    """
    target.mkdir()
    for path in sorted(source.rglob("*")):
        copy = target / path.relative_to(source)
        if path.is_dir():
            copy.mkdir()
        else:
            shutil.copyfile(path, copy)


if __name__ == "__main__":
    sys.exit(main())
