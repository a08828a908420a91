"""Each message about files that gives a flag, followed as a user would follow it."""

import ast
import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from keras_orthner.commands.main import main
from tests.keras_orthner.formats.samples import tar_of, xlsx_of
from tests.support import ROOT


class Case(NamedTuple):
    """With `before`, the command says `advice`. With `after` as well, it reads `text`."""

    name: str
    content: object
    advice: str
    after: str
    text: str = "gout"
    before: str = ""


def parquet_of(columns):
    import pyarrow
    import pyarrow.parquet

    return lambda path: pyarrow.parquet.write_table(pyarrow.table(columns), path)


GOUT = '{"text": "gout"}'
BIBTEX = "@article{a, title = {Gout}}"
TABLE = "key\tnote\n1\tgout\n2\tgout\n"
CASES = [
    Case(
        "a.txt",
        "é".encode("cp1252"),
        "encoding with --encoding, such as cp1252",
        "--encoding cp1252",
        "é",
    ),
    *(
        Case("a.csv", "text\ngout".encode(name), f"Give --encoding {name}.", f"--encoding {name}")
        for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
    ),
    Case(
        "a.tgz",
        tar_of({"a.txt": "gout".encode("utf-16")}),
        "--encoding utf-16.",
        "--encoding utf-16",
    ),
    Case("a.bib", BIBTEX, "name the file with --from text to read it", "--from text", BIBTEX),
    Case("a.xml", "<p>gout</p>", "--from text", "--from text", "<p>gout</p>"),
    Case("a.txt", TABLE, "and name the text's column with --text-column, or", "--text-column note"),
    Case(
        "a.csv",
        "id,note\n1,gout",
        "Name the text's column with --text-column",
        "--text-column note",
    ),
    Case("a.xlsx", xlsx_of([["note"], ["gout"]]), "--text-column", "--text-column note"),
    Case("a.parquet", {"note": ["gout"]}, "--text-column", "--text-column note"),
    Case(
        "a.parquet",
        {"text": [1], "note": ["gout"]},
        "Name a column of strings with --text-column",
        "--text-column note",
    ),
    Case(
        "a.json",
        '[{"note": "gout"}]',
        "Name the text's key with --text-column",
        "--text-column note",
    ),
    Case("a.json", '[{"data": {"a": "gout", "b": ""}}]', "--text-column", "--text-column a"),
    Case(
        "a.csv",
        "Titel,Abstract\nIn,gout",
        "tables read with no title; --text-column, repeated, joins columns",
        "--text-column Titel --text-column Abstract",
        "In gout",
    ),
    Case(
        "a.csv",
        "key,text\n1,gout",
        "Name one of them with --id-column",
        "--id-column key",
        before="--id-column id",
    ),
    Case(
        "a.jsonl",
        '{"key": 1, "text": "gout"}',
        "--id-column",
        "--id-column key",
        before="--id-column id",
    ),
    Case(
        "a.jsonl",
        '{"tokens": ["gout"], "ner_tags": [1]}',
        "as in --tag-names O,B-Disease,I-Disease",
        "--tag-names O,B-Disease,I-Disease",
    ),
    Case(
        "a.jsonl",
        '{"text": "gout", "label": [[0, 9, "X"]]}',
        "; --skip-bad-mentions leaves such mentions out",
        "--skip-bad-mentions",
    ),
    Case("a.ris", "gout", "or give its format with --from", "--from text"),
    Case(
        "a.jsonl",
        GOUT,
        "or the right format with --from",
        "--from jsonl",
        before="--from bioc-json",
    ),
    Case(
        "a.xml",
        "<article><body><p>gout</p></body></article>",
        "Check --from",
        "--from jats",
        before="--from pubmed-xml",
    ),
    Case("in/a.dat", "gout", "Name the files themselves, or check --from", "in/a.dat"),
    Case("a.jsonl", GOUT, "Give another --output", "--output out.jsonl", before="--output a.jsonl"),
]
# These have tests of their own below.
OTHER_ADVICE = ["Give annotated files, or their format with --from", "Give --output."]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.name} {case.after}")
def test_advice_works(case, capsys):
    path = Path(case.name)
    path.parent.mkdir(exist_ok=True)
    if isinstance(case.content, dict):
        parquet_of(case.content)(path)
    else:
        path.write_bytes(case.content.encode() if isinstance(case.content, str) else case.content)
    main(["convert", path.parts[0], *case.before.split()])
    assert case.advice in capsys.readouterr().err
    given = [path.parts[0]] if case.after.startswith("--") else []
    assert main(["convert", *given, *case.after.split(), "--output", "out.jsonl"]) == 0
    first, *_ = Path("out.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(first)["text"] == case.text
    assert case.advice not in capsys.readouterr().err


def test_gold_that_was_not_recognised_is_read_with_its_format(capsys):
    Path("gold.txt").write_text("gout B\n")
    Path("found.jsonl").write_text('{"id": "gold-1", "text": "gout", "entities": []}')
    command = ["evaluate", "gold.txt", "--predictions", "found.jsonl"]
    assert main(command) == 2
    assert re.search(f"{OTHER_ADVICE[0]}.*conll", capsys.readouterr().err)
    assert main([*command, "--from", "conll"]) == 0


@pytest.mark.parametrize("format", ["brat", "parquet"])
def test_what_cannot_be_printed_is_written_with_output(capsys, format):
    Path("a.jsonl").write_text(GOUT)
    assert main(["convert", "a.jsonl", "--to", format]) == 2
    assert OTHER_ADVICE[1] in capsys.readouterr().err
    assert main(["convert", "a.jsonl", "--to", format, "--output", "out"]) == 0


def test_no_message_that_gives_a_flag_is_without_a_case():
    followed = [case.advice for case in CASES] + OTHER_ADVICE
    package = ROOT / "keras_orthner"
    for path in [*package.glob("formats/*.py"), package / "commands" / "runner.py"]:
        if path.name == "page.py":  # its hyphens are CSS variables
            continue
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        no_messages = [node.value for node in nodes if isinstance(node, ast.Expr)]  # docstrings
        no_messages += [key for node in nodes if isinstance(node, ast.Dict) for key in node.keys]
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in no_messages:
                # A flag with up to two words before it tells one message from another.
                for phrase in re.findall(
                    r"(?:[\w']+ ){0,2}(?<![\w!-])--[a-z][a-z-]+", str(node.value)
                ):
                    assert any(phrase in advice for advice in followed), f"{path.name}: {phrase}"
