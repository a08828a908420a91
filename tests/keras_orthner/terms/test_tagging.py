import csv
import json
import multiprocessing
import pickle
from pathlib import Path

import pytest

from keras_orthner import Concept, Document, Entity, Linker, OrthnerError, Passage, Tagger
from keras_orthner.formats import write_documents
from tests.keras_orthner.bulk.inputs import contents, save

TEXT = "Cisplatin and zorblix eased chronic gout arthritis, and asthma."


def said(documents):
    return [[(e.text, e.label, *(c.id for c in e.concepts)) for e in d.entities] for d in documents]


LISTED = [("zorblix", "Reagent", "LAB:1"), ("gout", "Disease", "LAB:2"), ("asthma", "Disease")]


def test_terms_overrule_the_model_where_they_overlap_it():
    save(Path(), {"a.csv": "name,label\ncancer,Word\nand,Word\n"})
    text = "Cisplatin and breast cancer"
    assert said(Tagger.load().tag([text])) == [
        [("Cisplatin", "Chemical"), ("breast cancer", "Disease")]
    ]
    tagger = Tagger.load(terms=["a.csv"])
    assert said(tagger.tag([text])) == [
        [("Cisplatin", "Chemical"), ("and", "Word"), ("cancer", "Word")]
    ]
    assert said(tagger.tag([text], labels=["Disease"])) == [[]]


def test_labels_scores_and_ids(lab):
    tagger = Tagger.load(terms=[lab])
    assert tagger.labels == (*Tagger.load().labels, "Reagent")
    assert said(tagger.tag([TEXT], min_score=1, labels=["Reagent", "Disease"])) == [LISTED]
    [document] = tagger.tag([TEXT], labels=["Reagent"])
    assert document.entities == (Entity(14, 21, "Reagent", "zorblix", 1.0),)
    assert document.entities[0].concepts == (Concept("LAB:1", "zorblix", 1.0),)
    with pytest.raises(OrthnerError, match=r"no label 'Reagen'.*Reagent"):
        tagger.tag([], labels=["Reagen"])
    [linked] = said(Linker.load().link(tagger.tag([TEXT])))
    assert linked[0] == ("Cisplatin", "Chemical", "MESH:D002945")
    assert linked[1:] == [*LISTED[:2], ("asthma", "Disease", "MESH:D001249")]


def test_passages_and_refused_texts():
    save(Path(), {"a.csv": "name,label\nzorb lix,X\nlix,Y\n"})
    touching = Document("1", "zorblix zorb lix", passages=[Passage(0, 4), Passage(4, 16)])
    tagger, refused = Tagger.load(terms=["a.csv"]), []
    documents = ["\ud800 lix", touching, None, ""]
    found = tagger.tag(documents, labels=["X", "Y"], on_error=lambda d, _: refused.append(d.id))
    assert [[e[:3] for e in d.entities] for d in found] == [[(4, 7, "Y"), (8, 16, "X")], []]
    assert refused == ["1", "3"]


def test_a_tagger_with_terms_is_pickled_and_forked(lab):
    tagger = Tagger.load(terms=[lab])
    Path(lab).unlink()
    wanted, copy = said(tagger.tag([TEXT])), pickle.loads(pickle.dumps(tagger))
    assert wanted[0][1:] == LISTED
    assert (said(copy.tag([TEXT])), copy.labels) == (wanted, tagger.labels)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(tagger.tag([TEXT])), daemon=True)
    child.start()
    assert said(answers.get(timeout=120)) == wanted
    child.join()


def test_the_command(orthner, lab):
    table = orthner("tag", "--text", TEXT, "--terms", lab, "--labels", "Reagent", "--to", "csv")
    assert table.splitlines()[1:] == ['"1",14,21,"Reagent","zorblix",1.0,"LAB:1","zorblix"']
    linked = csv.DictReader(
        orthner("tag", "--text", TEXT, "--terms", lab, "--link", "--to", "csv").splitlines()
    )
    assert [row["concept_id"] for row in linked][1:] == ["LAB:1", "LAB:2", "MESH:D001249"]
    save(Path(), {"a.txt": TEXT, "plain.csv": "name,label\ngout,X\n"})
    assert "concept" not in orthner("tag", "a.txt", "--terms", "plain.csv", "--to", "csv")
    assert "before --terms" in orthner("tag", "--terms", lab, "a.txt", status=2)
    assert "also an input" in orthner("tag", "a.txt", "--terms", lab, "--output", lab, status=2)


def test_evaluate(orthner, lab):
    gold = [
        Entity(14, 21, "Reagent", "zorblix", concepts=[Concept("LAB:1")]),
        Entity(56, 62, "Disease", "asthma", concepts=[Concept("MESH:D001249")]),
    ]
    write_documents([Document("1", TEXT, gold)], "gold.jsonl")
    report = json.loads(orthner("evaluate", "gold.jsonl", "--terms", lab, "--link", "--json"))
    assert report["linking"]["end_to_end"]["micro"]["true_positives"] == 2
    assert "The terms in lab.csv overrule the model." in report["notes"]
    command = ("evaluate", "gold.jsonl", "--predictions", "gold.jsonl", "--terms", lab)
    assert "--terms is for a model" in orthner(*command, status=2)


def test_a_folder_is_bound_to_its_terms_content(orthner, lab):
    rows = Path(lab).read_text(encoding="utf-8")
    save(Path(), {"in/a.txt": TEXT, "same.tsv": rows.replace(",", "\t")})
    command = ("tag", "in", "--threads", 1, "--to", "csv", "--output")
    orthner(*command, "plain/")
    assert "made with no --terms" in orthner(*command, "plain/", "--terms", lab, status=2)
    orthner(*command, "out/", "--terms", lab)
    before = contents(Path("out"), record=True)
    assert b'"Reagent","zorblix",1.0,"LAB:1"' in before["a.csv"]
    assert "1 finished earlier" in orthner(*command, "out/", "--terms", "same.tsv")
    save(Path(), {lab: rows.replace("LAB:1", "LAB:9")})
    assert "made with other terms" in orthner(*command, "out/", "--terms", lab, status=2)
    assert "made with --terms" in orthner(*command, "out/", status=2)
    assert contents(Path("out"), record=True) == before


@pytest.mark.parametrize("option", ["--terms {}", "--vocabulary {}", "--vocabulary Disease={}"])
@pytest.mark.parametrize("command", ["tag gold.jsonl --output", "evaluate gold.jsonl --html"])
def test_no_output_replaces_a_list(orthner, lab, command, option):
    Path("gold.jsonl").write_text('{"text": "gout", "entities": [["gout", "Disease"]]}')
    before = Path(lab).read_bytes()
    assert "also an input" in orthner(*command.split(), lab, *option.format(lab).split(), status=2)
    assert Path(lab).read_bytes() == before
