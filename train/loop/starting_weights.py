"""The vocabularies and weights that training starts from."""

from __future__ import annotations

import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from export.contents import read_trained
from keras_orthner.inference.ops import numpy_ops
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.words import FIRST_ID, UNKNOWN, Vocabularies, word_forms
from keras_orthner.settings import ARCHITECTURES, ModelConfig, Task
from keras_orthner.stored import find_export
from keras_orthner.stored.model import TrainedModel
from train.data.examples import Examples
from train.embeddings.files import COMMON_WORDS, Vectors, read_vectors
from train.jobs import Job
from train.recipes import Recipe

# What training shows only once stays unknown, and so teaches the model about the unknown.
_MIN_COUNT = 2


class Start(NamedTuple):
    config: ModelConfig
    vocabularies: Vocabularies
    weights: dict[str, np.ndarray]  # those that Keras does not initialise
    calibrations: dict[Task, Calibration]  # for tasks that the dev set cannot calibrate
    document_rules: bool = False

    def digest(self) -> str:
        """Changes with the vectors or the model that training starts from."""
        digest = hashlib.sha256(ascii(self.vocabularies).encode())
        for name in sorted(self.weights):
            digest.update(self.weights[name].tobytes())
        return digest.hexdigest()


class Seen(NamedTuple):
    """How often training shows each form."""

    words: Counter[str]
    characters: Counter[str]
    orth_words: Counter[str]


def for_job(job: Job, examples: Examples, initial: TrainedModel | None = None) -> Start:
    seen, recipe = count_forms(examples), job.recipe
    if initial and job.tune == "new":  # the encoder stays as it is, and so do its vocabularies
        start = from_model(Seen(Counter(), Counter(), Counter()), job.tasks, initial)
        return start._replace(document_rules=initial.document_rules)
    vectors = None if initial else _vectors(job, examples, seen)
    if recipe.vectors_alone and (initial or vectors):
        seen.words.clear()
    if initial:
        start = from_model(seen, job.tasks, initial)
    else:
        start = from_scratch(seen, job.tasks, job.architecture, recipe, vectors, job.seed)
    return start._replace(document_rules=recipe.document_rules)


def _vectors(job: Job, examples: Examples, seen: Seen) -> Vectors | None:
    if job.vectors == "none" or "word" not in ARCHITECTURES[job.architecture]:
        return None
    if isinstance(job.vectors, Path) and not job.vectors.is_dir():
        common = sys.maxsize if job.recipe.vectors_alone else COMMON_WORDS
        return read_vectors(job.vectors, seen.words, common, examples.rules)
    return vectors_of(find_export(None if job.vectors == "default" else job.vectors))


def count_forms(examples: Examples) -> Seen:
    forms = word_forms(Characters(numpy_ops, examples.rules), list(examples.words))
    seen = Seen(Counter(), Counter(), Counter())
    columns = (forms.key, numpy_ops.write(forms.read), forms.orth_word)
    for count, key, read, orth_word in zip(examples.word_counts().tolist(), *columns, strict=True):
        seen.words[key] += count
        seen.orth_words[orth_word] += count
        for character in read:
            seen.characters[character] += count
    return seen


def vectors_of(export: Path) -> Vectors:
    """A model's frozen word table."""
    model = read_trained(export)
    words = model.vocabularies.words[model.config.tuned_words - FIRST_ID :]
    return Vectors(words, model.weights["word_fixed"], model.weights["word_scale"])


def from_scratch(
    seen: Seen,
    tasks: Sequence[Task],
    architecture: str,
    recipe: Recipe,
    vectors: Vectors | None,
    seed: int,
) -> Start:
    if vectors is None or "word" not in ARCHITECTURES[architecture]:
        empty = np.zeros((0, recipe.sizes.word), "int8")
        vectors = Vectors((), empty, np.zeros(0, "float32"))
    size = vectors.values.shape[1]
    row_of = {word: row for row, word in enumerate(vectors.words)}
    new = _frequent(seen.words, row_of)
    moved = sorted(row_of[word] for word in seen.words if word in row_of and recipe.tune_vectors)
    fixed = np.setdiff1d(np.arange(len(row_of)), moved).astype(int)
    words = (*new, *(vectors.words[row] for row in (*moved, *fixed)))

    limit = (3 / size) ** 0.5
    random = np.random.default_rng(seed).uniform(-limit, limit, (FIRST_ID + len(new), size))
    tuned = np.concatenate([random, vectors.restored(np.array(moved, int))], dtype="float32")
    weights = {
        "word_embeddings": tuned,
        "word_fixed": vectors.values[fixed],
        "word_scale": vectors.scale[fixed],
    }
    vocabularies = Vocabularies(words, _frequent(seen.characters), _frequent(seen.orth_words))
    config = ModelConfig(
        architecture,
        tuple(tasks),
        replace(recipe.sizes, word=size),
        tuned_words=len(tuned),
        fixed_words=len(fixed),
        characters=FIRST_ID + len(vocabularies.characters),
        orth_words=FIRST_ID + len(vocabularies.orth_words),
    )
    return Start(config, vocabularies, weights, {})


def from_model(seen: Seen, tasks: Sequence[Task], model: TrainedModel) -> Start:
    """Add new forms, and the tasks beyond the model's own.

    A new form starts as a copy of the unknown one, so the model starts with its old answers.
    """
    old, config = model.vocabularies, model.config
    words = _frequent(seen.words, old.words)
    characters = _frequent(seen.characters, old.characters)
    orth_words = _frequent(seen.orth_words, old.orth_words)
    weights = dict(model.weights)
    for name, added in (("word", words), ("char", characters), ("orth_word", orth_words)):
        if (table := weights.get(f"{name}_embeddings")) is not None:
            weights[f"{name}_embeddings"] = np.concatenate([table, table[[UNKNOWN] * len(added)]])
    split = config.tuned_words - FIRST_ID
    vocabularies = Vocabularies(
        old.words[:split] + words + old.words[split:],
        old.characters + characters,
        old.orth_words + orth_words,
    )
    config = replace(
        config,
        tasks=tuple(tasks),
        tuned_words=config.tuned_words + len(words),
        characters=config.characters + len(characters),
        orth_words=config.orth_words + len(orth_words),
    )
    calibrations = dict(zip(model.config.tasks, model.calibrations, strict=False))
    return Start(config, vocabularies, weights, calibrations)


def _frequent(counts: Counter[str], known: Iterable[str] = ()) -> tuple[str, ...]:
    return tuple(sorted({form for form, n in counts.items() if n >= _MIN_COUNT}.difference(known)))
