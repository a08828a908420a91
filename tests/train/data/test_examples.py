import numpy as np
import pytest

from keras_orthner import Document, Entity, Passage
from keras_orthner.inference.tags import tag_names
from keras_orthner.settings import Task
from train.data.examples import (
    BLANK,
    BROKEN,
    OVERLAPPING,
    TRIMMED,
    UNLABELLED,
    WIDENED,
    make_examples,
)
from train.data.mention_swaps import MentionSwapper, names_in
from train.jobs import Part

LABELS = ("Chemical", "Disease", "Gene")


def document(text, *spans, **options):
    return Document("d", text, [Entity(a, b, label, text[a:b]) for a, b, label in spans], **options)


def examples_of(*documents):
    return make_examples([Part("p", documents, frozenset(LABELS))], [Task("t", LABELS)])


def shown(examples, sentence):
    words, names = list(examples.words), tag_names(LABELS)
    pairs = zip(sentence.words, sentence.tags[:, 0], strict=True)
    return " ".join(f"{words[word]}/{names[tag]}" if tag else words[word] for word, tag in pairs)


def tagged(source):
    examples = examples_of(source)
    return [shown(examples, sentence) for sentence in examples.parts[0][1]], examples.notes


def test_a_sentence_break_never_cuts_a_mention():
    text = "Mt. Louis fever. It spread."
    assert len(tagged(document(text))[0]) == 3
    assert tagged(document(text, (0, 15, "Disease")))[0] == [
        "Mt/B-Disease ./I-Disease Louis/I-Disease fever/E-Disease .",
        "It spread .",
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_the_longer_of_overlapping_mentions_is_kept(order):
    spans = [(0, 5, "Gene"), (0, 16, "Disease")][::order]
    assert tagged(document("BRCA2 deficiency", *spans)) == (
        ["BRCA2/B-Disease deficiency/E-Disease"],
        {OVERLAPPING: 1},
    )


@pytest.mark.parametrize(
    ("text", "span", "sentence", "notes"),
    [
        ("antiinsulin serum", (4, 11), "antiinsulin/S-Chemical serum", {WIDENED: 1}),
        ("gout hurts", (0, 5), "gout/S-Chemical hurts", {TRIMMED: 1}),
        ("A. B", (0, 4), "A/B-Chemical ./I-Chemical B/E-Chemical", {BROKEN: 1}),
        ("gout hurts", (4, 5), "gout hurts", {BLANK: 1}),
    ],
)
def test_mentions_that_do_not_fit_the_tokens(text, span, sentence, notes):
    assert tagged(document(text, (*span, "Chemical"))) == ([sentence], notes)


def test_passages_that_touch():
    source = document("Titlegout here", (5, 9, "Disease"), passages=[Passage(0, 5), Passage(5, 14)])
    assert tagged(source) == (["Title", "gout/S-Disease here"], {})


def test_a_corpus_teaches_only_its_own_tasks():
    part = Part("genes", [document("BRCA1 gout", (0, 5, "Gene"))], frozenset({"Gene"}))
    examples = make_examples([part], [Task("d", ("Disease",)), Task("g", ("Gene",))])
    assert examples.parts[0][1][0].tags.tolist() == [[UNLABELLED, 4], [UNLABELLED, 0]]


def test_a_swapped_mention_keeps_its_label_and_its_context():
    examples = examples_of(
        document("gout or BRCA1", (0, 4, "Disease"), (8, 13, "Gene")),
        document("no lung cancer", (3, 14, "Disease")),
    )
    swap, random = MentionSwapper(examples.parts[0][1]), np.random.default_rng(0)
    original = "gout/S-Disease or BRCA1/S-Gene"
    assert {shown(examples, swap(0, 0, random)) for _ in range(20)} == {original}
    assert {shown(examples, swap(0, 1, random)) for _ in range(20)} == {
        original,
        "lung/B-Disease cancer/E-Disease or BRCA1/S-Gene",
    }


def test_a_listed_name_takes_the_place_of_a_mention_of_its_label():
    tasks = [Task("d", ("Disease",)), Task("g", ("Gene",))]
    part = Part("p", [document("no gout", (3, 7, "Disease"))], frozenset({"Disease"}))
    names = [document("lung cancer", (0, 11, "Disease")), document("BRCA1", (0, 5, "Gene"))]
    examples = make_examples([part], tasks, names)
    swap = MentionSwapper(examples.parts[0][1], names_in(examples.names), listed_share=1)
    words, tags = swap(0, 1, np.random.default_rng(0))
    assert [list(examples.words)[word] for word in words] == ["no", "lung", "cancer"]
    assert tags.T.tolist() == [[0, 1, 3], [UNLABELLED] * 3]
