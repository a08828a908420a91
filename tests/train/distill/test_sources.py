import lzma
import re

from keras_orthner import Document, Entity
from keras_orthner.inference.tags import UNLABELLED, tag_id
from keras_orthner.settings import Task
from train.corpora import load_corpus
from train.data.examples import UNSURE, make_examples
from train.data.held_out import sentences_of
from train.distill.convention import Convention
from train.distill.sources import read_sources
from train.distill.vector_text import names_in_context
from train.jobs import Part


def marked(text, **names):
    entities = [
        Entity(text.index(n), text.index(n) + len(n), label, n) for label, n in names.items()
    ]
    return Document(text, text, entities)


def test_a_source_says_nothing_of_labels_that_it_lacks():
    document = marked("gout in mice ,", Disease="gout", **{UNSURE: ","})
    part = Part("p", [document], frozenset({"Disease"}), silent_on_others=True)
    [(_, [example])] = make_examples([part], [Task("t", ("Disease", "Gene", "Species"))]).parts
    others, any_label = UNLABELLED - 0b110, UNLABELLED - 0b111
    assert example.tags[:, 0].tolist() == [tag_id(0, 3), others, others, any_label]


def test_where_a_source_contradicts_the_convention_it_is_not_believed():
    convention = Convention([marked("patients and people", Species="patients")] * 4)
    document = marked("Patients, people, gout", Species="people", Disease="gout")
    [changed] = convention.applied(Part("p", [document], frozenset({"Species"}))).documents
    wanted = {(UNSURE, "people"), (UNSURE, "Patients"), ("Disease", "gout")}
    assert {entity[2:4] for entity in changed.entities} == wanted


def test_only_names_that_the_text_lacks_are_shown_to_the_vectors():
    names = [marked(name, Chemical=name) for name in ("Zorbex", "urea")]
    labelled = [marked("So we gave aspirin to all", Chemical="aspirin")]
    assert list(names_in_context(names, labelled, ["urea"] * 8)) == ["we gave Zorbex to"] * 8


def test_reserved_documents_and_their_sentences_are_left_out(tmp_path):
    secret = "This sentence of a reserved abstract is long enough to be known wherever it stands."
    abstracts = {1: secret, 2: f"Again. {secret}", 3: "Free text."}
    content = "".join(f"{id}|t|Title {id}.\n{id}|a|{text}\n\n" for id, text in abstracts.items())
    (tmp_path / "pubtator3-x.pubtator.xz").write_bytes(lzma.compress(content.encode()))
    sources = read_sources(["sample"], None, tmp_path, {"1"}, ())
    assert [document.id for document in sources.silver[0].documents] == ["3"]
    assert not any(secret in text for text in sources.texts)
    assert sources.held_out.occurs_in(f"Unlabelled. {secret}")


def test_no_training_sentence_is_in_a_dev_or_test_set(shared, monkeypatch):
    def sentences(documents):
        found = sentences_of(document.text for document in documents)
        reduced = (re.sub("[^a-z0-9]", "", sentence.lower()) for sentence in found)
        return {sentence for sentence in reduced if len(sentence) >= 60}

    monkeypatch.setenv("ORTHNER_DATA", str(shared / "corpora"))
    monkeypatch.setenv("ORTHNER_EXTRA_DATA", str(shared / "extra-corpora"))
    names = ["biored", "ncbi", "bc5cdr"]
    corpora = list(map(load_corpus, names))
    held_out = sentences(document for c in corpora for document in c.dev + c.test)
    assert held_out & sentences(corpora[0].train)  # as published, they do overlap

    reserved = set((shared / "more-corpora/reserved-pmids.txt").read_text().split())
    used = [
        d for part in read_sources(names, None, None, reserved, ()).gold for d in part.documents
    ]
    assert len(used) > 1300 and reserved.isdisjoint(document.id for document in used)
    assert not sentences(used) & held_out


def test_a_listed_name_that_is_mostly_an_ordinary_word_is_known():
    documents = [marked("gout in both arms", Disease="gout")] * 4 + [marked("gout")]
    assert [Convention(documents).is_ordinary(word) for word in ("arms", "gout")] == [True, False]
