import io
import json
import os
import re
import resource
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from keras_orthner.commands.progress import Progress
from keras_orthner.formats import read_documents
from keras_orthner.stored import MAX_CHARACTERS, find_export
from tests.keras_orthner.bulk.inputs import TEXTS, baseline, contents, pubmed, save, spans

IN, OUT = Path("in"), Path("out")
RUN = (IN, "--output", OUT)


def ids(name):
    return [document.id for document in read_documents([OUT / name])]


def inodes():
    return {file.name: file.stat().st_ino for file in OUT.glob("*.jsonl")}


def unscored(content, format):
    if format != "parquet":
        return re.sub(rb"\d\.\d+", b"", content)
    return pytest.importorskip("pyarrow.parquet").read_table(io.BytesIO(content)).drop("score")


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_each_input_gives_what_it_would_alone(tag, format):
    if format == "parquet":
        pytest.importorskip("pyarrow")
    files = {"a.xml.gz": pubmed(1, 5), "x/y/b.2.txt": TEXTS[0], "c.xml.gz": pubmed(9, 0)}
    save(IN, files)
    options = ("--to", format, "--labels", "Disease,Gene", "--min-score", 0.1)
    said = tag(*RUN, *options)
    assert "Files: 3 tagged, 0 finished earlier, 0 failed.\nDocuments: 6 with" in said
    for name, stem in zip(files, ("a", "x/y/b.2", "c"), strict=True):
        tag(IN / name, "--output", f"alone/{stem}.{format}", *options)
    expected = contents(Path("alone"))
    found = contents(OUT)
    assert found.keys() == expected.keys()
    for name in (f"a.{format}", f"c.{format}"):
        assert unscored(found[name], format) == unscored(expected[name], format)


def test_small_files_share_requests_and_keep_their_own_documents(tag, tagger, monkeypatch):
    texts = {f"{number}.txt": f"{number} {TEXTS[number % 3]}" for number in range(40)}
    save(IN, texts)
    requests, predict = [], tagger._backend.predict
    monkeypatch.setattr(tagger._backend, "predict", lambda t: requests.append(t) or predict(t))
    monkeypatch.setattr(tagger._backend, "max_rows", 25)
    tag(*RUN)
    assert len(requests) == 4
    found = {f"{d.id}.txt": d for name in inodes() for d in read_documents([OUT / name])}
    assert spans(found[name] for name in texts) == spans(tagger.tag(texts.values()))
    assert all(ids(f"{number}.jsonl") == [str(number)] for number in range(40))


@pytest.mark.parametrize(
    ("given", "output", "written"),
    [
        ("in", "out", "out/n00.jsonl"),
        ("in", "out.jsonl", "out.jsonl"),
        ("in", "out.1/", "out.1/n00.jsonl"),
        ("in/n00.xml.gz", "out", "out"),
        ("in/n00.xml.gz", "out/", "out/n00.jsonl"),
        ("in/n00.xml.gz", "existing", "existing/n00.jsonl"),
    ],
)
def test_what_makes_the_output_a_folder(tag, given, output, written):
    baseline(IN, 1)
    Path("existing").mkdir()
    tag(given, "--output", output)
    assert Path(written).is_file()


def test_a_rerun_redoes_only_what_changed(tag):
    baseline(IN, 5)
    save(IN, {"note.txt": "gout"})
    tag(*RUN)
    before, status = inodes(), (IN / "note.txt").stat()
    save(IN, {"n00.xml.gz": pubmed(7, 1), "note.txt": "acne", "new.txt": "flu"})
    os.utime(IN / "note.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    os.utime(IN / "n01.xml.gz", (0, 0))
    (OUT / "n02.jsonl").unlink()
    os.truncate(OUT / "n03.jsonl", 10)
    assert "5 tagged, 2 finished earlier" in tag(*RUN)
    assert all(inodes()[name] == before[name] for name in ("n01.jsonl", "n04.jsonl"))
    tag(IN, "--output", "fresh")
    assert spans(read_documents([OUT])) == spans(read_documents(["fresh"]))


def test_a_stopped_run_goes_on_with_the_same_requests(tag, tagger, monkeypatch):
    """Other requests could change a score's last digit."""
    save(IN, {f"{number}.txt": TEXTS[number % 3] * (9 - number) for number in range(6)})
    requests, predict = [], tagger._backend.predict
    monkeypatch.setattr(tagger._backend, "predict", lambda t: requests.append(t) or predict(t))

    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", press_ctrl_c)
        tag(*RUN, status=130)
    before = inodes()
    assert "5 tagged, 1 finished earlier" in tag(*RUN)
    assert before.items() < inodes().items()
    first, second = requests
    assert first == second


def test_moved_folders_stay_finished_and_a_torn_receipt_does_not(tag):
    baseline(IN, 2)
    tag(*RUN)
    os.truncate(next((OUT / ".orthner/finished").iterdir()), 20)
    shutil.copytree(IN, "copy")
    OUT.rename("moved")
    assert "1 tagged, 1 finished earlier" in tag("copy", "--output", "moved")


def test_an_output_folder_among_the_inputs_is_not_read(tag):
    baseline(IN, 1)
    tag(".", "--output", OUT)
    assert "0 tagged, 1 finished earlier" in tag(".", "--output", OUT)


OTHER_OPTIONS = {
    "--to csv": '--to "jsonl"',
    "--min-score 0.5": "no --min-score",
    "--labels Gene": "no --labels",
    "--from pubmed-xml": "no --from",
    "--encoding cp1252": '--encoding "utf-8"',
    "--text-column a": "no --text-column",
    "--id-column a": "no --id-column",
    "--model other": "another model",
}


@pytest.mark.parametrize(("options", "words"), OTHER_OPTIONS.items())
def test_other_results_are_not_mixed_in(tag, sample_run, options, words):
    baseline(IN, 1)
    tag(*RUN)
    before = contents(OUT, record=True)
    if "other" in options:
        shutil.copytree(find_export(sample_run), "other")
        assert "1 finished earlier" in tag(*RUN, *options.split())
        weights = next(Path("other/variables").glob("*.data*"))
        weights.write_bytes(weights.read_bytes()[::-1])
    assert words in tag(*RUN, *options.split(), status=2)
    assert contents(OUT, record=True) == before


def test_a_mistyped_option_can_be_corrected(tag):
    baseline(IN, 1)
    assert "no label 'Gen'" in tag(*RUN, "--labels", "Gen", status=2)
    tag(*RUN, "--labels", "Gene,Disease")
    assert "1 finished earlier" in tag(*RUN, "--labels", "Disease", "Gene")


REFUSALS = {
    "one name": ({"in/a.txt": "", "in/a.xml.gz": ""}, "in", "both be written to a.jsonl"),
    "two folders": ({"in/a.txt": "", "b/a.txt": ""}, "in b", "both be written to a.jsonl"),
    "file and folder": ({"in/a.txt": "", "in/a.jsonl/b.txt": ""}, "in", "both be written"),
    "input in output": ({"out/a.jsonl": ""}, "out", "in the output folder"),
    "unrecorded results": ({"in/a.txt": "", "out/b.jsonl": ""}, "in", "no run recorded"),
    "a file": ({"in/a.txt": "", "out": ""}, "in", "this is a file"),
    "standard input": ({}, "-", "Standard input"),
    "highlight": ({"in/a.txt": ""}, "in --to highlight", "another --to"),
    "damaged record": ({"in/a.txt": "", "out/.orthner/run.json": "[]"}, "in", "damaged"),
    "later record": (
        {"in/a.txt": "", "out/.orthner/run.json": '{"format_version": 2}'},
        "in",
        "Upgrade keras-orthner",
    ),
}


@pytest.mark.parametrize(("files", "arguments", "words"), REFUSALS.values(), ids=list(REFUSALS))
def test_refusals_come_before_any_work(tag, tmp_path, files, arguments, words):
    before = sorted(save(tmp_path, files).rglob("*"))
    assert words in tag(*arguments.split(), "--output", "out/", status=2)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_later_run_does_not_replace_another_inputs_output(tag):
    save(Path(), {"in/a.txt": "gout", "more/a.txt": "flu", "most/b.txt": "acne"})
    tag(*RUN)
    assert "would replace a.jsonl" in tag("more", "--output", OUT, status=2)
    tag("most", "--output", OUT)
    assert [document.text for document in read_documents([OUT])] == ["gout", "acne"]


def test_a_second_run_is_kept_out(tag):
    baseline(IN, 1)
    save(OUT, {".n00.jsonl.0123abcd.part": "the first run's draft"})
    (OUT / ".orthner").mkdir()
    with FileLock(OUT / ".orthner/lock"):
        assert "another run" in tag(*RUN, status=2)
    assert list(contents(OUT)) == [".n00.jsonl.0123abcd.part"]
    tag(*RUN)
    assert list(contents(OUT)) == ["n00.jsonl"]


def test_bad_files_are_listed_and_never_taken_for_finished(tag):
    whole = pubmed(1, 2000)
    bad = {
        "cut.xml.gz": whole[: len(whole) // 2],
        "no-checksum.xml.gz": pubmed(1, 1)[:-4],
        "empty.xml.gz": b"",
        "latin.txt": b"M\xe9ni\xe8re",
        "no-text.jsonl": '{"body": "gout"}\n' * 200,
        "x" * 251 + ".txt": "its output's name is too long",
        "taken.txt": "a folder has its output's name",
    }
    baseline(IN, 2)
    save(IN, {"cut.xml.gz": pubmed(1, 1)})
    tag(*RUN)
    save(IN, {**bad, "z.txt": ""})
    (IN / "link.txt").symlink_to("absent")
    (OUT / "taken.jsonl").mkdir()
    for summary in ("1 tagged, 2 finished earlier", "0 tagged, 3 finished earlier"):
        said = tag(*RUN, status=3)
        assert f"{summary}, 8 failed" in said
        failures = [line for line in said.splitlines() if line.startswith("failed: ")]
        assert all(sum(f"/{name}" in line for line in failures) == 1 for name in bad)
        assert "cut.xml.gz: the compressed data is cut short" in said
        assert sorted(contents(OUT)) == ["n00.jsonl", "n01.jsonl", "z.jsonl"]
    assert ids("z.jsonl") == ["z"]


def test_bad_documents_are_left_out_and_listed_on_every_run(tag):
    texts = {"1": "gout", "2": "x" * (MAX_CHARACTERS + 1), "3": None, "4": "flu"}
    rows = [json.dumps({"id": id, "text": text}) if text else "{" for id, text in texts.items()]
    files = {
        "a.jsonl": "\n".join(rows),
        "b.csv": "id,text\n5,gout,and more\n6,flu\n",
        "c.xml.gz": pubmed(7, 1, extra="<PubmedArticle/>"),
    }
    save(IN, files)
    for _ in range(2):
        said = tag(*RUN, status=3)
        for fault in ("a.jsonl:3: this is not JSON", "a.jsonl: Document 2 has", "b.csv:2:"):
            assert fault in said
        assert "c.xml.gz:3: this <PubmedArticle> holds no citation" in said
        assert "4 left out." in said
        assert [ids(f"{name}.jsonl") for name in "abc"] == [["1", "4"], ["6"], ["7"]]


def test_revisions_are_tagged_again_and_deletions_counted(tag):
    deleted = "<DeleteCitation><PMID>1</PMID></DeleteCitation>"
    save(IN, {"n1.xml.gz": pubmed(1, 2), "n2.xml.gz": pubmed(2, 1, extra=deleted)})
    assert "notices of deleted citations left out: 1" in tag(*RUN)
    assert (ids("n1.jsonl"), ids("n2.jsonl")) == (["1", "2"], ["2"])


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_a_full_disk_stops_the_run_and_leaves_outputs_whole(tag, format):
    if format == "parquet":
        pytest.importorskip("pyarrow")
    baseline(IN, 1)
    tag(*RUN, "--to", format)
    before = contents(OUT)
    save(IN, {"large.xml.gz": pubmed(1, 400)})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        said = tag(*RUN, "--to", format, status=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"large.{format}: File too large. Make room" in said
    assert contents(OUT) == before
    assert "1 tagged, 1 finished earlier" in tag(*RUN, "--to", format)
