import pytest

from keras_orthner import OrthnerError
from keras_orthner.labels import labels_of
from keras_orthner.scoring import Counts
from tests.mentions import marked
from train.bc2gm import load_alternatives, score_with_alternatives
from train.corpora import load_corpus, load_extra_corpus
from train.distill.sources import LABELS


@pytest.fixture
def folders(shared, monkeypatch):
    monkeypatch.setenv("ORTHNER_DATA", str(shared / "corpora"))
    monkeypatch.setenv("ORTHNER_EXTRA_DATA", str(shared / "extra-corpora"))


def splits(corpus):
    return corpus.train, corpus.dev, corpus.test


def mentions(corpus):
    return [sum(len(document.entities) for document in split) for split in splits(corpus)]


@pytest.mark.parametrize(
    ("name", "sizes", "counts", "labels"),
    [
        ("ncbi", [592, 100, 100], [5134, 787, 960], {"Disease"}),
        ("bc2gm", [10000, 5000, 5000], [12262, 6003, 6331], {"Gene"}),
        ("bionlp09", [7462, 1448, 2446], [9296, 2078, 3589], {"Protein"}),
        ("bc5cdr", [500, 500, 500], [9385, 9591, 9809], {"Chemical", "Disease"}),
        ("biored", [400, 100, 100], [13351, 3533, 3535], set(LABELS)),
    ],
)
def test_published_counts(folders, name, sizes, counts, labels):
    corpus = load_corpus(name)
    assert [len(split) for split in splits(corpus)] == sizes
    assert mentions(corpus) == counts
    assert all(labels_of(split) == labels for split in splits(corpus))


@pytest.mark.parametrize(
    ("name", "counts"), [("Ex-PTM", [1787, 603, 2308]), ("JNLPBA", [0, 4551, 8662])]
)
def test_published_counts_of_extra_corpora(folders, name, counts):
    assert mentions(load_extra_corpus(name)) == counts


@pytest.mark.parametrize(("load", "hint"), [(load_corpus, "ncbi"), (load_extra_corpus, "CRAFT")])
def test_an_unknown_name_gets_the_choices(load, hint):
    with pytest.raises(OrthnerError, match=f"'NCBI'. Choose from .*{hint}"):
        load("NCBI")


def test_bc2gm_offsets_give_the_listed_text(folders, shared):
    lines = (shared / "corpora/bc2gm/test/GENE.eval").read_text(encoding="utf-8").splitlines()
    listed = sorted(tuple(line.split("|", 2)[::2]) for line in lines)
    test = load_corpus("bc2gm").test
    assert sorted((d.id, entity.text) for d in test for entity in d.entities) == listed
    alternatives = load_alternatives()
    assert sum(len(alternatives[document.id]) for document in test) == 5068


@pytest.mark.parametrize(
    ("predicted", "counts"),
    [
        ([(0, 16)], Counts(1, 0, 0)),
        ([(0, 5)], Counts(1, 0, 0)),
        ([(0, 5), (6, 16)], Counts(1, 0, 0)),
        ([(0, 4)], Counts(0, 1, 1)),
        ([(21, 25)], Counts(0, 0, 1)),
    ],
    ids=["gold", "alternative", "two alternatives", "neither", "alternative to nothing"],
)
def test_biocreative_rule(predicted, counts):
    alternatives = {"1": marked((0, 5, "Gene"), (6, 16, "Gene"), (21, 25, "Gene")).entities}
    guess = marked(*((*span, "Gene") for span in predicted))
    assert score_with_alternatives([marked((0, 16, "Gene"))], [guess], alternatives) == counts


def test_sample_has_clean_distinct_sentences_and_new_names():
    corpus = load_corpus("sample")
    texts = [document.text for split in splits(corpus) for document in split]
    assert len(set(texts)) == len(texts) > 350
    assert not [text for text in texts if "[" in text or "]" in text]
    seen, *held_out = ({e.text for d in split for e in d.entities} for split in splits(corpus))
    assert all(names & seen and names - seen for names in held_out)
    assert all(labels_of(split) == {"Chemical", "Disease", "Gene"} for split in splits(corpus))
