import gzip
import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from keras_orthner.formats.registry import WRITABLE
from tests.support import assert_one_line_error, run_module

ROW = '{"id": "1", "text": "β-thalassaemia", "entities": []}\n'


@pytest.fixture
def convert(tmp_path):
    (tmp_path / "in.jsonl").write_text(ROW, encoding="utf-8")
    return lambda *arguments, **options: run_module(
        "keras_orthner", "convert", *arguments, cwd=tmp_path, **options
    )


def test_a_pipe_is_utf8_in_any_locale(convert):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = convert(input="\ufeff" + ROW * 5000, env=env, check=True)
    assert (result.stdout, result.stderr) == (ROW * 5000, "")


def test_losses_are_counted_on_standard_error(convert):
    row = json.dumps({"id": "1", "text": "a\nb\nc"})
    result = convert("--to", "pubtator", input=row, check=True)
    assert result.stdout == "1|t|a b c\n1|a|\n\n"
    assert result.stderr == "note: line breaks written as spaces: 2\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.txt --to bioc-xml", "absent.txt: there is no such file"),
        ("in.jsonl --to pdf", "pubtator"),
        ("in.jsonl --encoding klingon", "no encoding 'klingon'"),
        ("in.jsonl --to brat", "--output"),
        ("in.jsonl --from conll --to bioc-xml", "in.jsonl:1:"),
        ("in.jsonl --output ./in.jsonl", "also an input"),
        (". --output in.jsonl", "also an input"),
        ("in.jsonl --output .", "is a folder"),
        ("in.jsonl --output in.jsonl/out", "in.jsonl"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(convert, tmp_path, arguments, words):
    result = convert(*arguments.split())
    assert_one_line_error(result, words)
    assert result.stdout == ""
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "in.jsonl": ROW.encode()
    }


def test_no_name_for_an_input_lets_it_be_replaced(convert, tmp_path):
    os.link(tmp_path / "in.jsonl", tmp_path / "link")
    (tmp_path / "a.txt").write_text("gout")
    (tmp_path / "a.ann").write_text("")
    assert_one_line_error(convert("in.jsonl", "--output", "link"), "also an input")
    assert_one_line_error(convert("a.txt", "--output", "a.ann"), "also an input")
    with (tmp_path / "in.jsonl").open() as file:
        assert_one_line_error(convert("--output", "in.jsonl", stdin=file), "also an input")


def test_a_late_fault_leaves_no_output(convert, tmp_path):
    result = convert("--output", "out.xml", input=ROW * 3 + "{")
    assert_one_line_error(result, "standard input:4:")
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_an_error_never_sends_control_characters(convert):
    assert_one_line_error(convert("\x1b[2J"), "\\u001b[2J")


def test_help_conversion_and_mistakes_do_not_import_tensorflow(convert, tmp_path):
    script = f"""
import contextlib, sys
from keras_orthner.commands.main import main
for format in {list(WRITABLE)}:
    assert main(["convert", "in.jsonl", "--to", format, "--output", format]) == 0
assert main(["tag", "absent.txt"]) == 2
for command in ([], ["tag"], ["evaluate"], ["convert"]):
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def convert_into(file, *paths, cwd, **options):
    command = [sys.executable, "-m", "keras_orthner", "convert", *paths]
    with file.open("a") as output:
        return subprocess.run(
            command, cwd=cwd, stdout=output, stderr=subprocess.PIPE, text=True, **options
        )


def test_a_folder_does_not_give_the_file_that_is_being_printed_to(tmp_path):
    (tmp_path / "a.txt").write_text("gout " * 5000)  # enough to be flushed before z is read
    result = convert_into(tmp_path / "z.jsonl", ".", cwd=tmp_path, check=True)
    assert len((tmp_path / "z.jsonl").read_text().splitlines()) == 1
    assert "this command's output: 1" in result.stderr


@pytest.mark.parametrize("path", ["in.jsonl", "-"])
def test_appending_to_an_input_is_refused(convert, tmp_path, path):
    with (tmp_path / "in.jsonl").open() as stdin:
        result = convert_into(tmp_path / "in.jsonl", path, cwd=tmp_path, stdin=stdin)
    assert_one_line_error(result, "where standard output goes")
    assert (tmp_path / "in.jsonl").read_text(encoding="utf-8") == ROW


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft(tmp_path, number):
    command = [sys.executable, "-m", "keras_orthner", "convert", "--output", "out.jsonl"]
    heard = partial(signal.signal, number, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=subprocess.PIPE, preexec_fn=heard
    ) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert list(tmp_path.iterdir()) == []


def test_tagging_refuses_a_long_text_before_it_loads_a_model(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"gout\n" * 300_000 + b"\xff"))
    result = run_module("keras_orthner", "tag", "a.txt.gz", "--model", "absent", cwd=tmp_path)
    assert_one_line_error(result, "a.txt.gz", "1,000,000 characters")
