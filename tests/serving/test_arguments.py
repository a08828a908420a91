"""Help and mistakes in arguments are answered without TensorFlow."""

import pytest

from tests.support import assert_one_line_error, run_module

TEXT = ("--text", "gout")
MISTAKES = [
    ("server", ["--enable_batching"], "--enable_batching is not implemented"),
    ("server", ["--model_config_file=a.config"], "--model_config_file is not implemented"),
    ("server", ["--ssl_config_file", "a.config"], "--ssl_config_file is not implemented"),
    ("server", ["models"], "--model_base_path"),
    ("server", ["--port=70000"], "not a port"),
    ("server", ["--port=0"], "neither 0"),
    ("server", ["--port=9000", "--rest_api_port=9000"], "the same as --rest_api_port"),
    ("server", ["--host="], "--host is empty"),
    ("server", ["--file_system_poll_wait_seconds=-1"], "0 or more"),
    ("server", ["--enable_serialization_as_tensor_content=maybe"], "neither true nor false"),
    ("server", ["--model_base_path=missing"], "missing does not exist"),
    ("server", ["--model_base_path=."], "holds no numbered version"),
    ("server", ["--model_base_path=single"], "is a single version"),
    ("client", [*TEXT, "--timeout=0"], "The timeout is 0"),
    ("client", [*TEXT, "--timeout=nan"], "The timeout is nan"),
    ("client", [*TEXT, "--model_version=-1"], "The model version is -1"),
    ("client", [*TEXT, "--model_version=1", "--version_label=stable"], "Give one"),
    ("client", [*TEXT, "--target="], "HOST:PORT"),
    ("client", [*TEXT, "--tls_ca=missing.pem"], "missing.pem cannot be read"),
    ("client", [*TEXT, "--tls_ca=tensorflow.py"], "holds no certificate"),
    ("client", ["missing.txt"], "missing.txt"),
]


@pytest.fixture
def without_tensorflow(tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise SystemExit('TensorFlow was imported')")
    (tmp_path / "single").mkdir()
    (tmp_path / "single" / "saved_model.pb").touch()
    return {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path)}}


@pytest.mark.parametrize(("command", "arguments", "message"), MISTAKES)
def test_mistake(command, arguments, message, without_tensorflow):
    result = run_module(f"serving.{command}", *arguments, **without_tensorflow)
    assert_one_line_error(result, message)


@pytest.mark.parametrize("command", ["server", "client"])
def test_help(command, without_tensorflow):
    result = run_module(f"serving.{command}", "--help", check=True, **without_tensorflow)
    assert "--model_name" in result.stdout
