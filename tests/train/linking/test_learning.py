from dataclasses import replace

import numpy as np

from keras_orthner import Concept
from keras_orthner.formats import write_documents
from keras_orthner.linking.index import index_alone
from keras_orthner.linking.learnt import Counts, Known, Learnt, Usage
from keras_orthner.linking.meanings import closeness
from keras_orthner.linking.ranker import choices_of
from keras_orthner.linking.tables import Row
from keras_orthner.linking.terms import Terms
from tests.linking import mentions
from train.linking import sources
from train.linking.counting import examples_of, learn_counts
from train.linking.embedding import learn_vectors
from train.linking.fitting import counted_from
from train.linking.optimising import Lesson, fit_ranker

NEW, OLD = "MESH:D900001", "MESH:C900001"


def labelled(number, name, id):
    document = mentions(f"[{name}]D and [{name}]D", str(number))
    return replace(
        document, entities=[e._replace(concepts=[Concept(id)]) for e in document.entities]
    )


def test_counts_are_of_documents_under_current_ids_and_can_be_held_out():
    gold = examples_of([labelled(1, "zorblosis", OLD), labelled(2, "zorblosis", NEW)])["Disease"]
    silver = examples_of([labelled(3, "zorb", NEW), labelled(4, "blip", "MESH:D900002")])["Disease"]
    counts = learn_counts(gold, silver, [Row(NEW, "Zorblosis", "preferred")], {}, {})
    assert counts.usages == [Usage("zorb", NEW, 0, 1), Usage("zorblosis", NEW, 2, 0)]
    assert counts.successors == {OLD: NEW}
    index = counted_from(index_alone("Disease", counts), counts, gold[:1], alone=True)
    assert index["group_gold"].tolist() == [1]


def test_no_reserved_or_test_document_is_learnt_from(tmp_path):
    files = {
        **dict.fromkeys(sources.TEST.values(), (1,)),
        **dict.fromkeys(sources.DEV.values(), (1, 2, 3)),
    }
    files |= dict.fromkeys(sources._TRAIN.values(), (1, 2, 3, 4))
    files[sources._UNCHECKED] = (1, 2, 3, 4, 5)
    for file, numbers in files.items():
        documents = [labelled(number, "gout", NEW) for number in numbers]
        write_documents(documents, tmp_path / file, format="pubtator")
    (tmp_path / "more-corpora/reserved-pmids.txt").write_text("2\n")
    train, dev, silver = sources.load_sources(tmp_path)
    parts = (dev["ncbi"], train, silver)
    assert [{document.id for document in part} for part in parts] == [{"3"}, {"4"}, {"5"}]


def test_a_ranker_learns_how_often_a_candidate_is_right():
    question, sign = np.repeat(np.arange(1000), 2), np.tile([110, 100], 1000)
    right = (sign == 110) & (question % 10 < 7) | (sign == 100) & (question % 10 == 9)
    choices = choices_of(question, sign, sign)
    ranker = fit_ranker([Lesson(choices, right, np.ones(1000))], units=4)
    np.testing.assert_allclose(ranker.probabilities(choices)[:2], [0.7, 0.1], atol=0.03)


def test_vectors_learn_which_words_mean_the_same_and_are_stored_with_the_counts(tmp_path):
    organs = {"kidney": "renal", "liver": "hepatic", "lung": "pulmonary"}
    faults = ["cyst", "pain", "injury", "abscess", "failure"]
    named = [(n + f, f"{w} {f}") for n, adj in organs.items() for f in faults for w in (n, adj)]
    concepts = {noun: Known(f"{noun} tumor") for noun in organs}
    counts, learnt = Counts([], concepts, {}, learn_vectors(named, steps=100)), Learnt(tmp_path)
    learnt.write_counts("Disease", counts)
    learnt.write_index("Disease", index_alone("Disease", counts))
    index = index_alone("Disease", learnt.counts("Disease"))
    names = Terms.of([[adjective, "tumor"] for adjective in organs.values()])
    cosines = closeness(index, names, *np.indices((3, 3)).reshape(2, -1)).reshape(3, 3)
    assert cosines.argmax(1).tolist() == [0, 1, 2]
    assert cosines.diagonal().min() > 0.7
