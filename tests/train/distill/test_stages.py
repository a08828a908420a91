import re

from train.corpora import CORPUS_NAMES, EXTRA_CORPUS_NAMES, load_corpus, load_extra_corpus
from train.data.held_out import all_held_out, sentences_of
from train.distill.stages import first_stage


def sentences(documents):
    found = sentences_of(document.text for document in documents)
    reduced = (re.sub("[^a-z0-9]", "", sentence.lower()) for sentence in found)
    return {sentence for sentence in reduced if len(sentence) >= 60}


def test_no_training_sentence_is_in_any_dev_or_test_set(shared, monkeypatch):
    monkeypatch.setenv("ORTHNER_DATA", str(shared / "corpora"))
    monkeypatch.setenv("ORTHNER_EXTRA_DATA", str(shared / "extra-corpora"))
    corpora = [*map(load_corpus, CORPUS_NAMES), *map(load_extra_corpus, EXTRA_CORPUS_NAMES)]
    held_out = sentences(document for c in corpora for document in c.dev + c.test)
    assert held_out & sentences(load_corpus("bc2gm").train)  # as published, they do overlap

    job = first_stage(all_held_out(), "default")
    used = sentences(document for part in job.train for document in part.documents)
    assert len(used) > 25_000
    assert not used & held_out
