"""A user's program, written against the documented interface of release 0.1. Never update it."""

import sys
from collections import Counter

from keras_orthner import Document, Entity, OrthnerError, Passage, Tagger
from keras_orthner.evaluation.bootstrap import paired_bootstrap, score_documents
from keras_orthner.evaluation.calibration import expected_calibration_error
from keras_orthner.evaluation.unseen import unseen_recall
from keras_orthner.formats import read_documents, write_documents
from keras_orthner.scoring import score, score_labels
from serving.client import connect
from serving.spark import with_entities
from train.bc2gm import load_alternatives, score_with_alternatives
from train.corpora import load_corpus, load_extra_corpus

run, output = sys.argv[1:]
assert all(map(callable, (connect, with_entities, load_alternatives, load_extra_corpus)))

text = "Cisplatin treats ovarian cancer."
for start, end, label, mention, probability in Tagger.load().tag([text])[0].entities:
    assert text[start:end] == mention and 0 < probability <= 1
    print(label, mention)

own = Document("x", "gout", (Entity(0, 4, "Disease", "gout"),), (Passage(0, 4, "title"),), (), {})
assert own.entities[0] == (0, 4, "Disease", "gout", None)

corpus, notes, refused = load_corpus("sample"), Counter(), []
with Tagger.load(run, threads=1) as tagger:
    assert set(tagger.labels) == {"Chemical", "Disease", "Gene"}
    write_documents(tagger.stream(corpus.test), output, notes=notes)
    kept = tagger.tag(
        ["\ud800", own], min_score=0.5, labels=["Gene"], on_error=lambda _, e: refused.append(e)
    )
assert [document.id for document in kept] == ["x"] and isinstance(refused[0], OrthnerError)

gold, predicted = corpus.test, list(read_documents([output], notes=notes))
counts, each = score(gold, predicted), score_documents(gold, predicted)
assert min(counts.precision, counts.recall, counts.f1, score_labels(gold, predicted)["Gene"].f1) > 0
assert paired_bootstrap(each, each, metric="f1").difference == 0
assert unseen_recall(gold, predicted, corpus.train) is not None
assert 0 < expected_calibration_error(gold, predicted) < 1
assert score_with_alternatives(gold, predicted, {}).f1 > 0
