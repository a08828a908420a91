import json
import subprocess
import sys

import lxml.html
import pytest

from keras_orthner import Document, Entity, Tagger
from keras_orthner.commands.main import main
from keras_orthner.formats import write_documents
from keras_orthner.scoring import score
from tests.mentions import marked
from train.corpora import load_corpus

BRCA2, DEFICIENCY, GOUT, ASTHMA = (0, 5), (0, 16), (21, 25), (30, 36)
GOLD = [
    marked((*DEFICIENCY, "Disease"), (*GOUT, "Disease"), (*ASTHMA, "Disease"), id="a"),
    marked((*BRCA2, "Gene"), (*GOUT, "Disease"), id="b"),
]
PREDICTED = [
    marked((*BRCA2, "Disease", 0.5), (*GOUT, "Disease", 0.9), (*ASTHMA, "Gene", 0.4), id="b"),
    marked((6, 16, "Disease", 0.6), (*GOUT, "Disease", 0.9), id="a"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def orthner(capsys):
    def call(*arguments, status=0):
        assert main(["evaluate", *map(str, arguments)]) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        if status:
            assert (out, len(err.splitlines())) == ("", 1)
            return err
        return json.loads(out) if "--json" in arguments else out

    return call


@pytest.fixture
def evaluate(orthner):
    def call(gold, predicted, *arguments, **options):
        write_documents(gold, "gold.jsonl")
        write_documents(predicted, "tagged.jsonl")
        return orthner("gold.jsonl", "--predictions", "tagged.jsonl", *arguments, **options)

    return call


def test_every_figure_of_a_worked_example(evaluate):
    report = evaluate(GOLD, PREDICTED, "--json")
    assert [report[key] for key in ("documents", "precision", "recall", "f1")] == [2, 40, 40, 40]
    assert {label: row["f1"] for label, row in report["exact"]["labels"].items()} == {
        "Disease": 50,
        "Gene": 0,
    }
    assert report["exact"]["macro"]["f1"] == 25
    assert (report["overlap"]["micro"]["f1"], report["overlap"]["macro"]["f1"]) == (60, 37.5)
    assert report["interval"]["recall"] == pytest.approx([100 / 3, 50])
    assert [errors["count"] for errors in report["errors"].values()] == [1, 1, 1, 1]
    assert report["errors"]["boundary"]["commonest"] == [
        {
            "gold": {"text": "BRCA2 deficiency", "label": "Disease"},
            "predicted": {"text": "deficiency", "label": "Disease"},
            "count": 1,
        }
    ]
    assert report["notes"] == []


def test_printed_report(evaluate):
    lines = [" ".join(line.split()) for line in evaluate(GOLD, PREDICTED).splitlines()]
    assert "Gold: 2 documents, 5 mentions" in lines
    assert "micro average 40.00 40.00 40.00 5 5" in lines
    assert "95% interval 33.3-50.0 33.3-50.0 40.0-40.0" in lines
    assert '1 "BRCA2" Gene "BRCA2" Disease' in lines


def test_the_commonest_error_comes_first(evaluate):
    gold = [marked((*GOUT, "X"), (*ASTHMA, "X"), id="a"), marked((*ASTHMA, "X"), id="b")]
    missed = evaluate(gold, [marked(id="a"), marked(id="b")], "--json")["errors"]["missed"]
    assert [(e["gold"]["text"], e["count"]) for e in missed["commonest"]] == [
        ("asthma", 2),
        ("gout", 1),
    ]


def test_labels_that_the_gold_lacks_are_set_aside_and_named(evaluate):
    report = evaluate([marked((*GOUT, "X"))], [marked((*GOUT, "X"), (*BRCA2, "Y"))], "--json")
    assert (report["f1"], report["unscored"], report["interval"]) == (100, {"Y": 1}, None)
    assert "exact F1 is 66.67" in report["notes"][0]


def test_labels_that_are_never_predicted_are_misses_until_dropped(evaluate):
    documents = [marked((*GOUT, "X"), (*BRCA2, "Y"))], [marked((*GOUT, "X"))]
    report = evaluate(*documents, "--json")
    assert report["recall"] == 50
    assert "--map Y=" in report["notes"][0]
    assert evaluate(*documents, "--json", "--map", "Y=")["recall"] == 100


def test_labels_that_share_no_name_point_to_map(evaluate):
    documents = [marked((*GOUT, "DISEASE"))], [marked((*GOUT, "Disease"), (*BRCA2, "Chemical"))]
    assert "--map DISEASE=Disease" in evaluate(*documents, status=2)
    for rule in ("DISEASE=Disease", "Disease=DISEASE"):
        assert evaluate(*documents, "--json", "--map", rule)["f1"] == 100


def test_the_likeliest_rule_is_suggested_with_no_other_line(orthner, folder):
    (folder / "gold.conll").write_text("gout\tI-Composite\nasthma\tI-SpecificDisease\n")
    (folder / "tagged.conll").write_text("gout\tI-Chemical\nasthma\tI-Disease\n")
    error = orthner("gold.conll", "--predictions", "tagged.conll", status=2)
    assert "--map SpecificDisease=Disease" in error


def test_no_mentions_at_all(evaluate):
    report = evaluate([marked()], [marked()], "--json", "--html", "page.html")
    assert (report["f1"], report["exact"]["macro"]["f1"]) == (0, 0)
    assert "no mentions" in report["notes"][0]


FAULTS = {
    "missing document": (GOLD, PREDICTED[:1], [], "tagged.jsonl: it lacks 1 of the 2"),
    "no gold documents": ([], PREDICTED, [], "no documents"),
    "no gold mentions": ([marked()], [marked((*GOUT, "X"))], [], "no mentions"),
    "misspelt label": (GOLD, PREDICTED, ["--map", "gene="], "'gene'"),
    "all labels dropped": (GOLD, PREDICTED, ["--map", "Gene=", "Disease="], "every label"),
    "two systems": (GOLD, PREDICTED, ["--model", "run"], "not allowed with"),
    "page over gold": (GOLD, PREDICTED, ["--html", "gold.jsonl"], "path to --html"),
    "page over predictions": (GOLD, PREDICTED, ["--html", "tagged.jsonl"], "path to --html"),
}


@pytest.mark.parametrize(
    ("gold", "predicted", "flags", "message"), FAULTS.values(), ids=list(FAULTS)
)
def test_mistakes_get_one_line_and_no_page(evaluate, folder, gold, predicted, flags, message):
    assert message in evaluate(gold, predicted, "--html", "page.html", *flags, status=2)
    assert not (folder / "page.html").exists()


@pytest.mark.parametrize(
    ("gold", "predicted", "f1"),
    [
        ("B-X I-X O O", "I-X I-X O O", 100),
        ("I-X I-X B-X O", "B-X I-X B-X O", 100),
        ("B-X E-X B-X E-X", "B-X I-X I-X E-X", 0),
        ("O B I O B", "O B I O O", 200 / 3),
    ],
)
def test_conll_is_scored_by_the_conlleval_rule(orthner, folder, gold, predicted, f1):
    for name, tags in (("gold.conll", gold), ("tagged.conll", predicted)):
        (folder / name).write_text("".join(f"word\t{tag}\n" for tag in tags.split()))
    report = orthner("gold.conll", "--predictions", "tagged.conll", "--json")
    assert report["f1"] == pytest.approx(f1)


def test_reading_options_describe_the_gold_alone(orthner, folder):
    (folder / "gold.txt").write_bytes(b"M\xe9ni\xe8re\tB-X\n")
    write_documents([marked((0, 7, "X"), text="Ménière")], "tagged.jsonl")
    command = ["gold.txt", "--from", "conll", "--encoding", "latin-1", "--json", "--predictions"]
    assert orthner(*command, "tagged.jsonl")["f1"] == 100
    assert "gold alone" in orthner(*command, "gold.txt", status=2)


def test_the_users_text_stays_text(evaluate, folder):
    text = '<script>alert(1)</script>\x1b[2J\n"><img>'
    label = '"><b>\x1b[0m'
    gold = [Document("<i>", text, [Entity(0, len(text), label, text)])]
    printed = evaluate(gold, [Document("<i>", text)], "--html", "page.html")
    assert "\x1b" not in printed
    assert '\\u001b[2J\\n"><img>' in printed
    page = lxml.html.parse(folder / "page.html").getroot()
    assert not page.xpath("//script | //img | //b | //i")
    assert "<script>alert(1)</script>" in page.text_content()


def test_the_page_sets_gold_beside_predicted(evaluate, folder):
    evaluate(GOLD, PREDICTED, "--html", "page.html")
    first, _ = lxml.html.parse(folder / "page.html").xpath("//article")
    gold, predicted = ([mark.text for mark in side.iter("mark")] for side in first.iter("section"))
    assert (gold, predicted) == (["BRCA2 deficiency", "gout", "asthma"], ["deficiency", "gout"])


def test_scoring_predictions_needs_no_tensorflow(folder):
    write_documents(GOLD, "gold.jsonl")
    program = (
        "import sys; from keras_orthner.commands.main import main;"
        "status = main(['evaluate', 'gold.jsonl', '--predictions', '-', '--html', 'page.html']);"
        "sys.exit(status or 'tensorflow' in sys.modules)"
    )
    with (folder / "gold.jsonl").open() as piped:
        result = subprocess.run([sys.executable, "-c", program], stdin=piped, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_a_model_is_scored_with_its_recipe_and_data(orthner, sample_run):
    gold = load_corpus("sample").test
    write_documents(gold, "gold.jsonl")
    report = orthner("gold.jsonl", "--model", sample_run, "--json")
    with Tagger.load(sample_run) as tagger:
        assert report["f1"] == score(gold, tagger.tag(gold)).f1 > 0
    assert report["recipe"] == "default"
    assert "sample" in report["trained_on"]
    assert "(recipe default, trained on" in orthner("gold.jsonl", "--model", sample_run)
