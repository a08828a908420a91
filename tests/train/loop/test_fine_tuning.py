import numpy as np
import pytest

from keras_orthner import Document, Entity, OrthnerError
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.words import WordLookup
from keras_orthner.inference.word_vectors import embed_words
from keras_orthner.model.network import assign_weights, build_model
from keras_orthner.stored import find_export
from tests.models import random_model
from train.corpora import Corpus
from train.jobs import corpus_job
from train.loop.checkpoints import Progress
from train.loop.fine_tuning import FEW_SENTENCES, starting_from
from train.loop.word_units import with_word_scores
from train.recipes import RECIPES

TEXT = "Cisplatin treats ovarian cancer."


def job_of(*entities, copies=1):
    documents = (Document("d", TEXT, entities),) * copies
    return corpus_job(Corpus("own", documents, documents[:1], ()), RECIPES["default"])


def test_few_sentences_train_a_new_label_alone_and_many_train_all(capsys):
    drug, chemical = (Entity(0, 9, label, "Cisplatin") for label in ("Drug", "Chemical"))
    jobs = (job_of(drug), job_of(drug, copies=FEW_SENTENCES), job_of(chemical))
    assert [starting_from(job, find_export()).tune for job in jobs] == ["new", "all", "all"]
    assert capsys.readouterr().err.count("may get worse on other text") == 1
    with pytest.raises(OrthnerError, match="Leave out --tune new"):
        starting_from(job_of(chemical), find_export(), "new")


def test_a_new_label_takes_over_its_own_spans_and_no_others():
    job = job_of(Entity(0, 9, "Drug", "Cisplatin"), Entity(17, 24, "Organ", "ovarian"))
    [document] = starting_from(job, find_export(), "all").train[0].documents
    assert {entity[2:4] for entity in document.entities} == {
        ("Drug", "Cisplatin"),
        ("Organ", "ovarian"),
        ("Disease", "ovarian cancer"),
    }


def test_word_units_add_the_words_scores_and_change_nothing_else():
    network, model = random_model()
    lines = np.random.default_rng(0).normal(0, 0.5, (1, model.config.sizes.word + 1))
    wider = with_word_scores(model, lines.astype("float32"))
    wider_network = build_model(wider.config)
    assign_weights(wider_network, wider.config, wider.weights)

    lookup = WordLookup(Characters(numpy_ops, model.text_rules), model.vocabularies)
    ids = lookup(["Aspirin", "eased", "gout", "in", "zebras"])
    before, after = (
        n({k: v[None] for k, v in ids._asdict().items()}) for n in (network, wider_network)
    )
    np.testing.assert_allclose(after["potentials_0"], before["potentials_0"], atol=1e-3)
    table = (model.weights[f"word_{part}"] for part in ("embeddings", "fixed", "scale"))
    scores = embed_words(numpy_ops, ids.word, *table) @ lines[0, :-1] + lines[0, -1]
    added = (after["potentials_1"] - before["potentials_1"])[0]
    np.testing.assert_allclose(added, np.outer(scores, [0, 1, 1, 1, 1]), atol=0.05)


def test_of_equal_epochs_the_first_is_kept():
    history = [{"epoch": n + 1, "dev_f1": f1} for n, f1 in enumerate([50, 100, 100, 100])]
    assert Progress(history).best_epoch == 2
