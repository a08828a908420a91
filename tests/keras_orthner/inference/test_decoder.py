"""The CRF, in training and in both engines, against a list of all paths."""

import itertools
import re
from functools import cache

import numpy as np
import pytest
import tensorflow as tf

from keras_orthner.inference.decoder import Decoder, Spans
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.tags import tag_names
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.model.crf import IobesCRF

NAMES = tag_names(["x", "y"])
LENGTHS = [3, 1, 4, 2]
FIRSTS = [0, 3, 4, 8]
OTHER_SEED = 9
VALID = re.compile(r"(O|S-.|B-(.)(I-\2)*E-\2)*")


class World:
    """Random weights, and each sentence's valid paths with their probabilities."""

    def __init__(self, ops, seed, spread=1.5):
        self.ops, self.sentences = ops, Sentences(*map(ops.constant, np.int32([FIRSTS, LENGTHS])))
        random, tags = np.random.default_rng(seed), len(NAMES)

        def draw(*shape):
            return random.normal(0, spread, shape).astype("float32")

        self.transitions, self.first, self.last = draw(tags, tags), draw(tags), draw(tags)
        self.potentials = draw(sum(LENGTHS), tags)
        self.paths = [self._paths(first, n) for first, n in zip(FIRSTS, LENGTHS, strict=True)]
        parts = {"transitions": self.transitions, "first": self.first, "last": self.last}
        parts["bias"] = np.zeros(tags, "float32")
        self.weights = {f"crf_{seed}_{name}": value for name, value in parts.items()}
        self.decoder = Decoder(ops, self.weights, [seed])

    def _paths(self, first, length):
        scores = {}
        for path in itertools.product(range(len(NAMES)), repeat=length):
            if VALID.fullmatch("".join(NAMES[tag] for tag in path)):
                own = self.potentials[first + np.arange(length), path].sum(dtype=float)
                moves = sum(self.transitions[pair] for pair in itertools.pairwise(path))
                scores[path] = self.first[path[0]] + own + moves + self.last[path[-1]]
        total = np.logaddexp.reduce(list(scores.values()))
        return {path: np.exp(score - total) for path, score in scores.items()}

    def best(self):
        return [list(max(paths, key=paths.get)) for paths in self.paths]


@pytest.fixture(scope="module", params=range(3))
def world(request, ops):
    return World(ops, request.param)


class Together:
    """Two worlds as the tasks of one decoder, which takes the sentences in several groups."""

    def __init__(self, world, patch, few_tags=0):
        settings = {"_FEW_TAGS": few_tags, "_MOST_SENTENCES": 2, "_LONG_SENTENCE": 2}
        for name, value in settings.items():
            patch.setattr(f"keras_orthner.inference.decoder.{name}", value)
        self.worlds = [world, _other_world()]
        weights = world.weights | self.worlds[1].weights
        self.decoder = Decoder(world.ops, weights, [*world.decoder.tasks, OTHER_SEED])
        potentials = np.hstack([each.potentials for each in self.worlds])
        self.inputs = world.ops.constant(potentials), world.sentences
        self.paths = [paths for each in self.worlds for paths in each.paths]


@cache
def _other_world():
    return World(numpy_ops, OTHER_SEED)


@pytest.mark.parametrize("few_tags", [0, 9])
def test_viterbi(world, monkeypatch, few_tags):
    both = Together(world, monkeypatch, few_tags)
    tags = both.decoder.viterbi(*both.inputs)
    assert np.array(tags).tolist() == [t for w in both.worlds for path in w.best() for t in path]


def test_marginals(world, monkeypatch):
    both = Together(world, monkeypatch)
    for tag in range(len(NAMES)):
        wanted = [
            sum(p for path, p in paths.items() if path[token] == tag)
            for paths, length in zip(both.paths, 2 * LENGTHS, strict=True)
            for token in range(length)
        ]
        found = both.decoder.marginals(*both.inputs, world.ops.full([len(wanted)], tag))
        np.testing.assert_allclose(found, wanted, atol=1e-5)


def test_the_probability_of_every_span(world, monkeypatch):
    both, spans, wanted = Together(world, monkeypatch), [], []
    for task, sentence in ((0, 0), (0, 1), (1, 0), (1, 3)):  # one has no span, and is not computed
        edges = itertools.combinations_with_replacement(range(LENGTHS[sentence]), 2)
        start = task * sum(LENGTHS) + FIRSTS[sentence]
        for (first, last), (label, name) in itertools.product(edges, enumerate("xy")):
            roles = "S" if first == last else "B" + "I" * (last - first - 1) + "E"
            tags = tuple(NAMES.index(f"{role}-{name}") for role in roles)
            paths = both.worlds[task].paths[sentence].items()
            wanted.append(sum(p for path, p in paths if path[first : last + 1] == tags))
            spans.append((start + first, start + last, label))
    spans = Spans(*map(world.ops.constant, np.int32(spans).T))
    np.testing.assert_allclose(both.decoder.probabilities(*both.inputs, spans), wanted, atol=1e-5)


def test_extreme_scores_give_probabilities_and_no_nan(ops):
    world = World(ops, 0)
    potentials = ops.constant(world.potentials * 500)
    decoder = world.decoder
    spans = decoder.spans(decoder.viterbi(potentials, world.sentences))
    found = np.array(decoder.probabilities(potentials, world.sentences, spans))
    assert len(found)
    assert ((found >= 0) & (found <= 1)).all()


def test_the_training_layer(world):
    crf = IobesCRF(len(NAMES), use_kernel=False)
    for weight, value in zip(
        crf.weights, (world.transitions, world.first, world.last), strict=True
    ):
        weight.assign(value)
    inputs = tf.RaggedTensor.from_row_lengths(world.potentials, LENGTHS).to_tensor(9.0)
    tags, potentials, lengths, _ = crf(inputs, mask=tf.sequence_mask(LENGTHS))
    assert tf.RaggedTensor.from_tensor(tags, lengths).to_list() == world.best()

    chosen = [sorted(paths)[len(paths) // 2] for paths in world.paths]
    likelihood = crf.log_likelihood(potentials, tf.ragged.constant(chosen).to_tensor(), lengths)
    wanted = [np.log(paths[path]) for paths, path in zip(world.paths, chosen, strict=True)]
    np.testing.assert_allclose(likelihood, wanted, atol=1e-4)
