"""The parts of training, in this process."""

from dataclasses import replace

import keras
import numpy as np
import pytest

from keras_orthner import Document, Entity
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.tables import ORTH_ALPHABET, text_rules
from keras_orthner.inference.text.words import UNKNOWN, WordLookup
from keras_orthner.model.network import (
    assign_weights,
    build_model,
    named_weights,
    trainable_weights,
)
from keras_orthner.settings import Task
from tests.models import random_model
from train.corpora import load_corpus
from train.data.batches import Batches
from train.data.examples import make_examples
from train.data.held_out import HeldOut
from train.jobs import Part, corpus_job
from train.loop import starting_weights
from train.loop.calibration import calibrate
from train.loop.step import Trainer
from train.recipes import RECIPES


def lookup_of(vocabularies):
    return WordLookup(Characters(numpy_ops, text_rules()), vocabularies)


@pytest.fixture(scope="module")
def sample():
    job = corpus_job(load_corpus("sample"), RECIPES["default"])
    examples = make_examples(job.train, job.tasks)
    seen = starting_weights.count_forms(examples)
    start = starting_weights.from_scratch(
        seen, job.tasks, job.architecture, job.recipe, None, seed=1
    )
    return examples, lookup_of(start.vocabularies)


def test_an_epoch_shows_every_sentence_once_with_little_padding(sample):
    examples, lookup = sample
    batches = Batches(examples, lookup, RECIPES["paper"], seed=1)
    words = [inputs["word"].numpy() for inputs, _ in batches.dataset(0, 1)]
    assert len(words) == batches.steps_per_epoch
    lengths = np.concatenate([np.count_nonzero(batch, 1) for batch in words])
    assert sorted(lengths) == sorted(len(example.words) for example in examples.parts[0][1])
    assert lengths.sum() > 0.7 * sum(batch.size for batch in words)


def test_a_resumed_epoch_has_the_batches_of_an_unbroken_run(sample):
    batches = Batches(*sample, RECIPES["default"], seed=1)
    whole, resumed = (list(batches.dataset(first, 2).as_numpy_iterator()) for first in (0, 1))
    np.testing.assert_equal(whole[batches.steps_per_epoch :], resumed)
    assert not np.array_equal(whole[0][0]["word"], resumed[0][0]["word"])


def test_a_batch_leaves_another_tasks_crf_alone():
    model, trained = random_model()
    recipe = replace(RECIPES["default"], weight_decay=0)
    Trainer(model, model.trainable_weights, 2, recipe, steps=10).train_step(gene_batch(trained))
    weights = named_weights(model, trained.config)
    changed = {
        name for name, old in trained.weights.items() if (weights[name].numpy() != old).any()
    }
    assert {name for name in weights if name not in changed} == {
        "word_fixed",
        "word_scale",
        *(name for name in weights if name.startswith("crf_0")),
    }


def gene_batch(trained):
    source = Document("d", "BRCA1 gout", [Entity(0, 5, "Gene", "BRCA1")])
    examples = make_examples([Part("p", [source], frozenset({"Gene"}))], trained.config.tasks)
    batches = Batches(examples, lookup_of(trained.vocabularies), RECIPES["paper"], seed=1)
    return next(iter(batches.dataset(0, 1)))


def test_weight_decay_shrinks_matrices_and_no_biases():
    model, trained = random_model()
    recipe = replace(RECIPES["default"], learning_rate=0.01, weight_decay=10)
    Trainer(model, model.trainable_weights, 2, recipe, steps=10).train_step(gene_batch(trained))
    weights, before = named_weights(model, trained.config), trained.weights
    # The batch gives the other task's CRF no gradient.
    for name in ("crf_0_kernel", "crf_0_transitions"):
        np.testing.assert_allclose(weights[name], 0.9 * before[name], rtol=1e-6)
    for name in ("crf_0_bias", "crf_0_first"):
        np.testing.assert_array_equal(weights[name], before[name])


def test_the_average_weighs_later_steps_more_and_leaves_the_weights_alone():
    model, trained = random_model("feedforward")
    weight = named_weights(model, trained.config)["window_bias"]
    trainer, batch = Trainer(model, [weight], 2, RECIPES["default"], 10), gene_batch(trained)
    course = []
    for _ in range(4):
        trainer.train_step(batch)
        course.append(weight.numpy())
    with trainer.averaged():
        np.testing.assert_allclose(weight, np.average(course, 0, [1, 8, 36, 120]), atol=1e-6)
    np.testing.assert_array_equal(weight, course[-1])


def test_a_checkpoint_has_one_order_with_any_keras():
    model, trained = random_model("feedforward")
    tuned = trainable_weights(model, trained.config)
    assert {id(weight) for weight in tuned.values()} == set(map(id, model.trainable_weights))
    trainer = Trainer(model, list(tuned.values()), 2, RECIPES["default"], 10)
    trainer.train_step(gene_batch(trained))
    step, *slots = (variable.numpy() for variable in trainer.optimizer_state())
    assert step == 1 and len(slots) == 3 * len(tuned)
    for place, weight in enumerate(tuned.values()):
        mean, mean_square, average = slots[place :: len(tuned)]
        np.testing.assert_allclose(mean_square, mean**2, rtol=1e-3, atol=1e-12)  # by Adam's betas
        np.testing.assert_allclose(average, weight, atol=1e-6)


def test_model_labelled_text_adds_no_words():
    def part(word, **options):
        document = Document("d", f"{word} {word}", [Entity(0, len(word), "Gene", word)])
        return Part(word, [document], frozenset({"Gene"}), **options)

    model = random_model()[1]
    examples = make_examples([part("TP53"), part("KRAS", model_labelled=True)], model.config.tasks)
    seen = starting_weights.count_forms(examples)
    start = starting_weights.from_model(seen, model.config.tasks, model)
    assert {"tp53", "kras"}.intersection(start.vocabularies.words) == {"tp53"}


def test_fine_tuning_starts_with_the_old_weights_and_answers():
    old_model, old = random_model(tasks=(Task("ncbi", ("Disease",)),))
    tasks = (*old.config.tasks, Task("new", ("Chemical",)))
    source = Document("d", "Warfarin Warfarin", [Entity(0, 8, "Chemical", "Warfarin")])
    examples = make_examples([Part("new", [source], frozenset({"Chemical"}))], tasks)
    start = starting_weights.from_model(starting_weights.count_forms(examples), tasks, old)
    assert start.config.labels == ("Disease", "Chemical")
    model = build_model(start.config)
    assign_weights(model, start.config, start.weights)
    for name, weight in named_weights(model, start.config).items():
        if name.startswith("crf_0"):
            np.testing.assert_array_equal(weight, old.weights[name])

    def answer(model, vocabularies):
        ids = lookup_of(vocabularies)(["Warfarin", "eased", "gout"])._asdict()
        outputs = model({name: values[None] for name, values in ids.items()})
        return ids["word"][0] != UNKNOWN, outputs["potentials_0"]

    (knew, before), (knows, after) = (
        answer(old_model, old.vocabularies),
        answer(model, start.vocabularies),
    )
    assert knows and not knew
    np.testing.assert_allclose(after, before, atol=1e-5)


def test_one_seed_gives_one_model(sample):
    def weights(seed):
        keras.utils.set_random_seed(seed)
        config = replace(random_model()[1].config, tasks=(Task("t", ("a", "b", "c")),))
        config = replace(config, tuned_words=2000, characters=200, orth_words=200)
        model = build_model(config, dropout=0.5)
        batches = Batches(*sample, RECIPES["default"], seed)
        trainer = Trainer(model, model.trainable_weights, 1, RECIPES["default"], 10)
        trainer.train_step(next(iter(batches.dataset(0, 1))))
        return np.concatenate([weight.numpy().ravel() for weight in model.trainable_weights])

    first = weights(1)
    assert np.array_equal(first, weights(1))
    assert not np.array_equal(first, weights(2))


def test_calibration_corrects_overconfidence():
    mention = Entity(0, 4, "Disease", "gout")
    gold = [Document("d", "gout", [mention] if n % 10 < 7 else []) for n in range(2000)]
    predicted = [Document("d", "gout", [mention._replace(score=0.99)])] * 2000
    assert float(calibrate(gold, predicted, {"Disease"})(numpy_ops, 0.99)) == pytest.approx(
        0.7, abs=0.01
    )
    assert calibrate(gold, predicted, {"Gene"}) is None


def test_held_out_text_is_recognised_however_it_is_spaced():
    sentence = (
        "Germline BRCA-1 mutations (n = 12) were found in families with early ovarian cancer."
    )
    held_out = HeldOut([Document("d", f"Gout hurts. {sentence}")])
    for padding in range(12):
        assert held_out.occurs_in("x" * padding + sentence.upper().replace("-", " - "))
    assert held_out.occurs_in("gout hurts .")
    assert not held_out.occurs_in("Gout hurts, they said.")
    assert not held_out.occurs_in(sentence.replace("12", "13"))
    free, leaking = Document("1", "Gout hurts, they said."), Document("2", f"So. {sentence}")
    assert held_out.others([free, leaking]) == [free]


def test_a_sentence_in_capitals_keeps_its_words_and_tags(sample):
    plain, shouted = (
        next(iter(Batches(*sample, replace(RECIPES["paper"], capitals=share), 1).dataset(0, 1)))
        for share in (0, 1)
    )
    np.testing.assert_array_equal(shouted[0]["word"], plain[0]["word"])
    np.testing.assert_array_equal(shouted[1], plain[1])
    lower_case = ORTH_ALPHABET.index("c") + 1
    assert lower_case in plain[0]["orth_char"].numpy()
    assert lower_case not in shouted[0]["orth_char"].numpy()
