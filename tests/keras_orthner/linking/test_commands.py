import csv
import json
from pathlib import Path

import pytest

from keras_orthner import Concept
from keras_orthner.formats import read_documents, write_documents
from keras_orthner.stored import MAX_CHARACTERS
from tests.keras_orthner.bulk.inputs import contents, save
from tests.linking import mentions
from tests.support import assert_one_line_error, run_module

TEXT = "The patient had breast cancer."
BREAST = "MESH:D001943"


def annotated(markup, *ids):
    document = mentions(markup)
    pairs = zip(document.entities, ids, strict=True)
    entities = [entity._replace(concepts=list(map(Concept, its.split()))) for entity, its in pairs]
    return type(document)(document.id, document.text, entities)


def test_link_gives_ids_to_another_taggers_mentions(orthner):
    write_documents([mentions("[Aspirin]C eased [quuxitis]D.")], "in.pubtator")
    printed = orthner("link", "in.pubtator", "--to", "csv")
    rows = list(csv.DictReader(printed.out.splitlines()))
    assert [(row["concept_id"], row["concept_name"]) for row in rows] == [
        ("MESH:D001241", "Aspirin"),
        ("", ""),
    ]
    assert "with an id: 1 of 2" in printed.err
    shown = orthner("link", "in.pubtator", "--to", "highlight").out
    assert "{Chemical MESH:D001241 Aspirin}" in shown
    assert "no such file" in orthner("link", "in.pubtator", "--vocabulary", "no.obo", status=2).err


def test_tag_links_only_when_asked(orthner):
    save(Path(), {"own.csv": "name,id\nbreast cancer,LAB:1\n"})
    assert "concepts" not in orthner("tag", "--text", TEXT).out
    assert BREAST in orthner("tag", "--text", TEXT, "--link").out
    assert "LAB:1" in orthner("tag", "--text", TEXT, "--vocabulary", "own.csv").out


def test_evaluate_scores_the_ids(orthner):
    markup = "[gout]D, [asthma]D, [quuxitis]D, [breast and ovarian cancer]D, [COVID-19]D, [pain]D"
    gold = ("MESH:D006073", "MESH:D000001", "MESH:D000002", BREAST, "MESH:C000657245", "")
    write_documents([annotated(markup, *gold)], "gold.jsonl")
    write_documents([mentions(markup.replace("[COVID-19]D", "COVID-19"))], "found.jsonl")
    command = ("evaluate", "gold.jsonl", "--predictions", "found.jsonl", "--link")
    linking = json.loads(orthner(*command, "--json").out)["linking"]
    expected = {"accuracy": 40, "mentions": 5, "right": 2, "partly": 3, "unlinked": 1}
    assert linking["gold_mentions"]["labels"] == {"Disease": expected}
    counts = linking["end_to_end"]["micro"]
    assert [counts[f"{kind}tives"] for kind in ("true_posi", "false_posi", "false_nega")] == [
        1,
        3,
        4,
    ]
    assert linking["confusions"][0]["predicted"] == ["MESH:D001249"]
    assert "MESH:D001249 Asthma" in orthner(*command, "--html", "page.html").out
    assert "Commonest confusions of ids" in Path("page.html").read_text(encoding="utf-8")

    own = orthner("evaluate", "gold.jsonl", "--predictions", "gold.jsonl", "--link", "--json").out
    assert json.loads(own)["linking"]["end_to_end"]["micro"]["f1"] == 100
    refusal = orthner("evaluate", "found.jsonl", "--link", status=2).err
    assert "have no ids" in refusal


def test_a_bulk_run_links_and_blames_the_right_file(orthner):
    lines = (json.dumps({"text": text}) + "\n" for text in (TEXT, "x" * (MAX_CHARACTERS + 1)))
    save(Path("in"), {"a.txt": TEXT, "b.jsonl": "".join(lines), "c.txt": TEXT})
    command = ("tag", "in", "--threads", 1, "--link", "--output")
    assert "b.jsonl: Document" in orthner(*command, "out/", status=3).err
    found = read_documents([f"out/{name}.jsonl" for name in "abc"])
    assert [document.entities[-1].concepts[0].id for document in found] == [BREAST] * 3
    assert "3 finished earlier" in orthner(*command, "out/", status=3).err
    orthner(*command, "tables/", "--to", "csv", status=3)
    assert BREAST in Path("tables/a.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ((), ("--link",), "made with no --link"),
        (("--link",), (), "made with --link"),
        (("--link",), ("--vocabulary", "own.csv"), "other vocabularies"),
        (("--vocabulary", "own.csv"), ("--vocabulary", "own.csv"), "other vocabularies"),
    ],
)
def test_a_folder_never_mixes_ways_of_linking(orthner, first, second, cause):
    save(Path(), {"in/a.txt": TEXT, "own.csv": "name,id\ngout,LAB:1\n"})
    command = ("tag", "in", "--threads", 1, "--output", "out/")
    orthner(*command, *first)
    before = contents(Path("out"), record=True)
    save(Path(), {"in/b.txt": TEXT, "own.csv": "name,id\ngout,LAB:2\n"})
    assert cause in orthner(*command, *second, status=2).err
    assert contents(Path("out"), record=True) == before


@pytest.mark.parametrize(
    "command", [("tag", "--link", "--text", TEXT), ("vocabularies", "install", "disease")]
)
def test_without_scipy_it_says_what_to_install(tmp_path, command):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['scipy'] = None")
    env = {"PYTHONPATH": str(tmp_path), "ORTHNER_MIRROR": (tmp_path / "none").as_uri()}
    assert_one_line_error(run_module("keras_orthner", *command, env=env), "pip install scipy")
