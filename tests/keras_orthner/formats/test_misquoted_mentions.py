"""Mentions that do not spell their text: repaired, refused, left out, or never looked at."""

import json

import pytest

from keras_orthner.commands.main import main
from keras_orthner.errors import FileError
from keras_orthner.formats import read_documents
from tests.keras_orthner.formats.samples import bioc_annotation, bioc_passage, bioc_xml

TEXT = 'Fits " plus " Erk in gout.'
FORMATS = ["pubtator", "bioc-xml", "bioc-json", "brat"]
GOOD = (21, 25, "gout")


@pytest.fixture
def annotated(tmp_path):
    def annotated(format, *mentions):
        if format == "pubtator":
            rows = (f"1\t{a}\t{b}\t{quoted}\tDisease\n" for a, b, quoted in mentions)
            content = f"1|t|{TEXT}\n" + "".join(rows)
        elif format == "brat":
            rows = (f"T{n}\tDisease {a} {b}\t{q}\n" for n, (a, b, q) in enumerate(mentions))
            (tmp_path / "a.ann").write_text("".join(rows))
            content = TEXT
        elif format == "bioc-xml":
            marks = (bioc_annotation(a, b and b - a, quoted) for a, b, quoted in mentions)
            content = bioc_xml(bioc_passage(0, TEXT, *marks))
        else:
            marks = [
                {
                    "infons": {"type": "X"},
                    "text": q,
                    "locations": [{"offset": a, "length": b and b - a}],
                }
                for a, b, q in mentions
            ]
            content = json.dumps({"passages": [{"offset": 0, "text": TEXT, "annotations": marks}]})
        (tmp_path / "a.txt").write_text(content)
        return tmp_path / "a.txt"

    return annotated


def mentions(path, **options):
    return [entity.text for d in read_documents([path], **options) for entity in d.entities]


@pytest.mark.parametrize("format", FORMATS)
def test_case_and_punctuation_take_the_spelling_of_the_text(annotated, notes, format):
    path = annotated(format, (0, 13, "Fits   plus  "), (14, 17, "ERK"), (14, 17, "Er-k"), GOOD)
    assert mentions(path, notes=notes) == ['Fits " plus "', "Erk", "Erk", "gout"]
    assert +notes == {"mentions misquoted in case or punctuation, read as the text has them": 3}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "bad",
    [(14, 17, "MEK"), (20, 25, "gout."), (5, 6, "-"), (21, 99, "gout"), (21, "", "gout")],
    ids=["another word", "shifted", "no letters", "outside", "no end"],
)
def test_a_mention_that_is_further_off_is_refused_and_the_advice_works(
    annotated, tmp_path, capsys, format, bad
):
    path, output = annotated(format, bad, GOOD), tmp_path / "out.jsonl"
    with pytest.raises(FileError, match="--skip-bad-mentions"):
        mentions(path)
    main(["convert", str(path), "--skip-bad-mentions", "--output", str(output)])
    assert mentions(output) == mentions(path, skip_bad_mentions=True) == ["gout"]
    assert "bad mentions left out: 1" in capsys.readouterr().err


def test_tagging_is_never_stopped_by_the_input_s_mentions(annotated, tmp_path, sample_run, capsys):
    inputs = tmp_path / "inputs"
    inputs.mkdir()
    for format in FORMATS:
        annotated(format, (14, 17, "MEK"), (21, "", "gout"))
        for path in tmp_path.glob("a.*"):
            path.rename(inputs / f"{format}{path.suffix}")
    assert main(["tag", str(inputs), "--model", str(sample_run)]) == 0
    rows = capsys.readouterr().out.splitlines()
    assert [json.loads(row)["text"] for row in rows] == [TEXT] * len(FORMATS)


def test_text_is_never_left_out_as_a_bad_mention(read):
    with pytest.raises(FileError, match="is no title") as caught:
        read("a.pubtator", "1|t|Gout\n1|a|It hurts\nin 2 3 toes.\n", skip_bad_mentions=True)
    assert "--skip" not in str(caught.value)


@pytest.mark.parametrize(
    ("title", "start", "text"),
    [("Gout ", 5, "Gout flu"), ("Gout \t ", 5, "Gout flu"), ("Gout ", 6, "Gout  flu")],
)
def test_a_space_after_a_title_counts_only_if_the_offsets_count_it(read, title, start, text):
    content = f"1|t|{title}\n1|a|flu\n1\t0\t4\tGout\tX\n1\t{start}\t{start + 3}\tflu\tX\n"
    (document,) = read("a.pubtator", content)
    assert (document.text, [entity.text for entity in document.entities]) == (text, ["Gout", "flu"])
    assert document.passages[1] == (start, start + 3, "abstract")
