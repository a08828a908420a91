"""The parts that turn several trained models into one smaller one."""

from dataclasses import replace

import numpy as np
import pytest

from export.signatures import Signatures
from keras_orthner import Document, Entity, Tagger
from keras_orthner.inference.text.words import WordLookup
from tests.models import TASKS, random_model
from train.data.examples import make_examples
from train.distill.ensemble import ensemble
from train.distill.narrowing import narrowed
from train.jobs import Part
from train.loop import starting_weights
from train.loop.live_backend import LiveBackend

TEXT = "Aspirin eased gout and asthma in BRCA1 cells. Gout and unheard cells eased."


def alone(tf, model):
    weights = {name: tf.constant(value) for name, value in model.weights.items()}
    graph = Signatures(model.config, weights, WordLookup(model.vocabularies), False)
    return Tagger(LiveBackend(model.config.labels, lambda: graph))


def assert_same_mentions(tagger, reference):
    found, wanted = (t.tag([TEXT])[0].entities for t in (tagger, reference))
    assert {entity.label for entity in wanted} > {"Gene"}
    assert [entity[:3] for entity in found] == [entity[:3] for entity in wanted]
    assert [e.score for e in found] == pytest.approx([e.score for e in wanted], abs=1e-4)


def test_an_ensemble_averages_each_task_over_the_members_that_have_it(tf):
    # On one encoder, that is the model whose CRF has the mean of the members' weights.
    lead, drawn = random_model(seed=3)[1], random_model(tasks=TASKS[1:], seed=4)[1]
    crf = {name: value for name, value in drawn.weights.items() if name.startswith("crf")}
    expert = replace(drawn, weights=lead.weights | crf)
    means = {
        name.replace("_0_", "_1_"): (lead.weights[name.replace("_0_", "_1_")] + value) / 2
        for name, value in crf.items()
    }
    merged = replace(lead, weights=lead.weights | means)
    assert_same_mentions(ensemble([lead, expert]), alone(tf, merged))


def test_narrowing_removes_the_units_that_nothing_reads(tf):
    model = random_model(seed=3)[1]
    units = model.config.sizes.units
    for offset, side, unread in ((0, "forward", [1, 4]), (units, "backward", [0, 5])):
        model.weights[f"{side}_recurrent"][unread] = 0
        for task in range(len(TASKS)):
            model.weights[f"crf_{task}_kernel"][offset + np.array(unread)] = 0
    narrow = narrowed(model, units - 2)
    assert narrow.weights["forward_recurrent"].shape == (units - 2, 4 * (units - 2))
    assert_same_mentions(alone(tf, narrow), alone(tf, model))


def test_model_labelled_text_adds_no_words():
    def part(word, **options):
        document = Document("d", f"{word} {word}", [Entity(0, len(word), "Gene", word)])
        return Part(word, [document], frozenset({"Gene"}), **options)

    examples = make_examples([part("TP53"), part("KRAS", model_labelled=True)], TASKS)
    start = starting_weights.from_model(
        starting_weights.count_forms(examples), TASKS, random_model()[1]
    )
    assert {"tp53", "kras"}.intersection(start.vocabularies.words) == {"tp53"}
