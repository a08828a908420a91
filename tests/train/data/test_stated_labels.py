import json
from dataclasses import replace

import pytest

from keras_orthner import OrthnerError
from keras_orthner.formats.source import ReadOptions
from keras_orthner.inference.tags import OUTSIDE, UNLABELLED
from train import runs
from train.corpora import Corpus
from train.data import stated_labels
from train.data.examples import make_examples
from train.data.stated_labels import Source
from train.jobs import corpus_job
from train.recipes import RECIPES


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, mention in {"d": ["gout", "Disease"], "g": ["ABCG2", "Gene"]}.items():
        record = {"text": "ABCG2 gout", "entities": [mention]}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))


def corpus_of(*arguments):
    sources = list(map(Source.parse, arguments))
    documents = tuple(stated_labels.read(sources, ReadOptions(annotated=True)))
    return stated_labels.restricted(Corpus("own", documents, documents, ()))


def job_of(*arguments):
    return stated_labels.in_parts(corpus_job(corpus_of(*arguments), RECIPES["default"]))


def tags_of(job):
    parts = make_examples(job.train, job.tasks).parts
    return [example.tags[:, 0].tolist() for _, examples in parts for example in examples]


def test_a_source_is_silent_on_the_labels_that_it_does_not_state():
    job = job_of("d.jsonl:Disease", "g.jsonl:Gene")
    assert tags_of(job) == [[UNLABELLED - 0b10, 4], [8, UNLABELLED - 0b01]]
    assert [part.labels for part in job.dev] == [{"Disease"}, {"Gene"}]
    assert not list(stated_labels.advice(corpus_of("d.jsonl:Disease", "g.jsonl:Gene").train))


def test_sources_that_state_nothing_have_every_label_and_get_advice():
    assert tags_of(job_of("d.jsonl", "g.jsonl")) == [[OUTSIDE, 4], [8, OUTSIDE]]
    [note] = stated_labels.advice(corpus_of("d.jsonl", "g.jsonl").train)
    assert note.endswith("give it as d.jsonl:Disease")


def test_a_file_is_read_once_and_its_name_may_have_a_colon(tmp_path):
    (tmp_path / "d.jsonl:Gene").write_text((tmp_path / "d.jsonl").read_text())
    assert Source.parse("d.jsonl:Gene").labels is None
    assert len(corpus_of("d.jsonl", "./d.jsonl").train) == 1


def test_a_misspelt_label_is_refused():
    with pytest.raises(OrthnerError, match=r"'disease'.*'Disease', 'Gene'"):
        corpus_of("d.jsonl:disease", "g.jsonl")


def test_a_run_does_not_resume_with_other_labels(tmp_path):
    job = job_of("d.jsonl:Disease", "g.jsonl:Gene")
    runs.write_json(tmp_path / runs.CONFIG, job.config())
    runs.check_same(tmp_path, replace(job, command="again").config())
    with pytest.raises(OrthnerError, match="other labels"):
        runs.check_same(tmp_path, job_of("d.jsonl:Disease", "g.jsonl").config())


def test_an_id_in_two_files_is_noted(tmp_path, capsys):
    for name in "ab":
        (tmp_path / f"{name}.pubtator").write_text("1|t|gout\n1|a|\n1\t0\t4\tgout\tDisease\n")
    corpus_of("a.pubtator", "b.pubtator")
    assert "id of an earlier one: 1" in capsys.readouterr().err
