import pytest

from keras_orthner import Document, Entity, OrthnerError
from train.corpora import Corpus
from train.data import own_data


def document(number, label="Disease"):
    return Document(f"d{number}", f"gout {number}", [Entity(0, 4, label, "gout")] if label else [])


def test_dev_is_held_out_by_text_whatever_the_order():
    documents = tuple(document(n, "Disease" if n < 3 else None) for n in [*range(33)] * 2)
    split = own_data.with_dev(Corpus("c", documents, (), ()))
    texts = {d.text for d in split.dev}
    assert (len(split.train), len(split.dev), len(texts)) == (58, 8, 4)
    assert any(d.entities for d in split.dev)
    assert any(d.entities for d in split.train)
    assert {d.text for d in own_data.with_dev(Corpus("c", documents[::-1], (), ())).dev} == texts


def test_one_document_cannot_be_split():
    with pytest.raises(OrthnerError, match="--dev"):
        own_data.with_dev(Corpus("c", (document(1),), (), ()))


def test_the_summary_names_overlap_and_strange_labels():
    corpus = Corpus("c", (document(1), document(2)), (document(2), document(3, "Gene")), ())
    assert list(own_data.describe(corpus)) == [
        "train: 2 documents; 2 Disease",
        "dev:   2 documents; 1 Disease, 1 Gene",
        "note: dev has labels that train lacks, and all count as missed: Gene",
        "note: documents of dev that are also in train: 1 (first: d2)",
    ]


@pytest.mark.parametrize(
    ("train", "dev", "message"),
    [(None, "Disease", "train set has no mentions"), ("Disease", "DISEASE", "--map OLD=NEW")],
)
def test_useless_splits_are_refused(train, dev, message):
    with pytest.raises(OrthnerError, match=message):
        own_data.check_usable(Corpus("c", (document(1, train),), (document(2, dev),), ()))


def test_training_keeps_every_label():
    documents = (*(document(n, f"Rare{n}") for n in range(30)), document(30), document(31))
    (held,) = own_data.with_dev(Corpus("c", documents, (), ())).dev
    assert held.entities[0].label == "Disease"
