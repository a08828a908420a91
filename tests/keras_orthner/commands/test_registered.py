"""`orthner train` and `orthner serve`, which the installed package's entry points name."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from keras_orthner.commands.main import main
from tests.support import assert_one_line_error

ORTHNER = {
    "orthner": [str(Path(sys.executable).with_name("orthner"))],
    "python -m keras_orthner": [sys.executable, "-m", "keras_orthner"],
}
FLAGS = {"train": "--corpus", "serve": "--model_base_path"}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)


def run_after(preparation, *arguments):
    start = "from keras_orthner.__main__ import program; sys.exit(program())"
    return run(sys.executable, "-c", f"import sys; {preparation}; {start}", *arguments)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def users_folder(tmp_path):
    """A working folder with scripts named as our packages are, and on PYTHONPATH too."""
    for name in ("train", "export", "serving"):
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('their {name}.py was run')")
    path = os.pathsep.join([".", os.environ.get("PYTHONPATH", "")])
    return {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": path}}


@pytest.mark.parametrize("program", ORTHNER)
@pytest.mark.parametrize("name", FLAGS)
def test_usage_is_as_typed_and_the_users_scripts_are_not_run(program, name, users_folder):
    result = run(*ORTHNER[program], name, "--help", **users_folder)
    assert result.stdout.startswith(f"usage: {program} {name} "), result.stderr
    assert FLAGS[name] in result.stdout


@pytest.mark.parametrize(("name", "has_keras"), [("train", True), ("tag", False)])
def test_keras_is_kept_only_from_the_commands_that_do_not_need_it(name, has_keras):
    ask = "import atexit; atexit.register(lambda: print(sys.modules.get('keras', 0) is not None))"
    assert run_after(ask, name, "--help").stdout.endswith(f"{has_keras}\n")


@pytest.mark.parametrize("name", FLAGS)
def test_a_mistake_names_the_command(name, capsys):
    assert main([name, "--no-such-flag"]) == 2
    assert capsys.readouterr().err.endswith(f"See `orthner {name} --help`.\n")


def test_help_lists_them_without_their_packages():
    result = run_after("sys.modules.update(train=None, export=None, serving=None)", "--help")
    assert {"train", "serve"} <= {
        line.split()[0] for line in result.stdout.split("\n") if line.strip()
    }


MISSING = {
    "train": (["train", "--corpus", "sample"], "tensorflow", "needs TensorFlow"),
    "serve": (["serve"], "tensorflow", "needs TensorFlow"),
    "package": (["serve"], "serving", "`orthner serve` needs serving"),
}


@pytest.mark.parametrize(("arguments", "missing", "message"), MISSING.values(), ids=list(MISSING))
def test_an_install_for_tagging_alone_says_what_it_lacks(arguments, missing, message):
    assert_one_line_error(run_after(f"sys.modules[{missing!r}] = None", *arguments), message)
