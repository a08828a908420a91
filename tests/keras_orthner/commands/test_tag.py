import json

import pytest

from keras_orthner import Tagger
from keras_orthner.commands.main import main
from keras_orthner.formats import read_documents
from tests.support import assert_one_line_error, run_module

TEXT = "Fever.\r\nBRCA1 mutations cause breast cancer. Aspirin eased the asthma.\r\n"


@pytest.fixture(scope="module")
def expected(sample_run):
    with Tagger.load(sample_run) as tagger:
        entities = tagger.tag([TEXT])[0].entities
    assert len({entity.label for entity in entities}) > 1
    return entities


@pytest.fixture
def tag(sample_run, capsys):
    def tag(*arguments):
        assert main(["tag", "--model", str(sample_run), *map(str, arguments)]) == 0
        return capsys.readouterr().out

    return tag


def mentions(row):
    return [tuple(entity.values()) for entity in json.loads(row)["entities"]]


def test_standard_input_gives_json_lines_and_no_noise(sample_run, expected):
    result = run_module(
        "keras_orthner", "tag", "--model", sample_run, input=json.dumps({"text": TEXT}), check=True
    )
    assert result.stderr == ""
    assert mentions(result.stdout) == list(expected)


def test_files_keep_their_text_and_order(tag, tmp_path, expected):
    (tmp_path / "a.txt").write_bytes(b"")
    (tmp_path / "b.txt").write_bytes(TEXT.encode())
    tag(tmp_path, "--output", tmp_path / "out.xml", "--threads", 1)
    empty, tagged = read_documents([tmp_path / "out.xml"])
    assert (empty.id, empty.text, empty.entities) == ("a", "", ())
    assert (tagged.id, tagged.text) == ("b", TEXT)
    assert [entity[:4] for entity in tagged.entities] == [entity[:4] for entity in expected]


def test_filters(tag, expected):
    label, best = expected[0].label, max(entity.score for entity in expected)
    by_label = mentions(tag("--text", TEXT, "--labels", f"{label},{label}"))
    assert by_label == [entity for entity in expected if entity.label == label]
    by_score = mentions(tag("--text", TEXT, "--min-score", best))
    assert by_score == [entity for entity in expected if entity.score == best]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.txt", "absent.txt"),
        ("bad.jsonl", "bad.jsonl:1:"),
        ("--text gout bad.jsonl", "one or the other"),
        ("--labels Gene bad.jsonl", "paths before --labels"),
        ("--text gout --min-score 50", "from 0 to 1"),
        ("--text gout --min-score nan", "from 0 to 1"),
        ("--text gout --threads 0", "1 or more"),
        ("--text gout --output .", "is a folder"),
        ("--text M\udce9ni\udce8re", "--encoding"),
        ("--text gout", "no-model"),
    ],
)
def test_other_mistakes_are_found_before_the_model(tmp_path, arguments, words):
    (tmp_path / "bad.jsonl").write_text("{")
    command = ["tag", "--model", "no-model", *arguments.split()]
    result = run_module("keras_orthner", *command, cwd=tmp_path)
    assert_one_line_error(result, words)
    assert result.stdout == ""
