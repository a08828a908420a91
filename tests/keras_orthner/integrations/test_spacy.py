import json
import pickle
import shutil
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_orthner import Concept, Entity, OrthnerError, Tagger
from keras_orthner.formats import read_documents
from keras_orthner.stored import find_export
from tests.linking import isolate

spacy = pytest.importorskip("spacy")

from spacy.tokens import Doc, DocBin, Span  # noqa: E402

from benchmarks.spacy_entities import measure  # noqa: E402
from keras_orthner.integrations.spacy_spans import add_mentions, split_tokens  # noqa: E402

TEXT = "Germline BRCA1 mutations raise the risk of ovarian cancer. It responds to cisplatin."
TEXTS = [TEXT, "", "Aspirin eased gout in mice.", " \n", "TP53 is lost in 😀 breast cancer."]
BLANK = spacy.blank("en")


@pytest.fixture(autouse=True)
def away_from_the_users_vocabularies(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path)


def pipeline(**config):

    nlp = spacy.blank("xx")
    nlp.add_pipe("orthner", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def mentions(doc):
    return [(span._.orthner, span._.orthner.concepts) for span in doc.spans["orthner"]]


def ents(doc):
    return [(span.text, span.label_) for span in doc.ents]


def test_ents_and_spans_are_the_taggers_mentions(nlp):
    for doc, found in zip(nlp.pipe(TEXTS, batch_size=2), Tagger.load().tag(TEXTS), strict=True):
        assert tuple(span._.orthner for span in doc.ents) == found.entities
        assert doc.spans["orthner"].attrs["scores"] == [e.score for e in found.entities]
        assert mentions(nlp(doc.text)) == mentions(doc)
    assert ("ovarian cancer", "Disease") in ents(nlp(TEXT))
    assert nlp.pipe_labels["orthner"] == list(Tagger.load().labels)


def test_labels_key_ids_and_displacy():
    doc = pipeline(labels=["Chemical"], link=True, spans_key="sc")(TEXT)
    assert [(span.text, span.kb_id_) for span in doc.ents] == [("cisplatin", "MESH:D002945")]
    assert doc.ents[0]._.orthner.concepts[0].name == "Cisplatin"
    for style in ("ent", "span"):
        assert "MESH:D002945" in spacy.displacy.render(doc, style=style, jupyter=False)


def test_another_components_work_stays(nlp):
    words = ["Aspirin", "eased", "arthritis", "in", "mice", "with", "asthma"]
    doc = Doc(nlp.vocab, words, tags=list("ABCDEFG"), heads=[1] * 7, deps=list("abcdefg"))
    doc.set_ents([Span(doc, 2, 4, "THEIRS", kb_id="Q1")], blocked=[doc[6:7]], default="missing")
    doc.spans["theirs"] = [doc[0:2]]
    attributes = ["ORTH", "TAG", "HEAD", "DEP", "SENT_START"]
    before = doc.to_array(attributes).tolist()
    doc = nlp(doc)
    assert doc.to_array(attributes).tolist() == before
    assert ents(doc) == [("Aspirin", "Chemical"), ("arthritis in", "THEIRS"), ("mice", "Species")]
    assert (doc.ents[1].kb_id_, doc.ents[1]._.orthner) == ("Q1", None)
    assert [span.text for span in doc.spans["orthner"]] == words[::2]
    assert doc.spans["theirs"][0].text == "Aspirin eased"
    assert doc[1].ent_iob_ == ""  # a later recogniser may still take it


def test_mentions_that_share_a_token():
    doc = Doc(BLANK.vocab, ["In", "KRAS/BRAF"])
    ids = [Concept("A:1", "a", 0.5), Concept("A:2")]
    found = [
        Entity(3, 7, "Gene", "KRAS", 0.6, concepts=ids),
        Entity(8, 12, "Gene", "BRAF", 0.9, concepts=ids),
    ]
    add_mentions(doc, found, "orthner")
    [stored] = (
        DocBin()
        .from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
        .get_docs(BLANK.vocab)
    )
    assert mentions(stored) == [(entity, tuple(ids)) for entity in found]
    assert [(span.kb_id_, span._.orthner.text) for span in stored.ents] == [("A:1|A:2", "BRAF")]
    assert Doc.from_docs([BLANK("So"), doc]).ents[0]._.orthner[:2] == (11, 15)


@given(text=st.text("ab1-/(. \n😀", min_size=1, max_size=20), split=st.booleans(), data=st.data())
def test_any_mentions_fit_any_tokens(text, split, data):
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    spans = pairwise(edges)
    found = [Entity(a, b, "X", text[a:b], 0.5) for a, b in spans if text[a:b] == text[a:b].strip()]
    doc = BLANK(text)
    words = [token.text for token in doc]
    if split:
        split_tokens(doc, found)
    add_mentions(doc, found, "orthner")
    assert doc.text == text
    assert [span._.orthner for span in doc.spans["orthner"]] == found
    if split:
        assert [(span.start_char, span.end_char) for span in doc.ents] == [e[:2] for e in found]
    else:
        assert [token.text for token in doc] == words


@pytest.mark.parametrize("first", [True, False])
def test_splitting_leaves_sentences_to_the_sentencizer(first):
    doc, sentencizer = BLANK("See KRASwt. It helps."), spacy.pipeline.Sentencizer()
    split_tokens(sentencizer(doc) if first else doc, [Entity(4, 8, "Gene", "KRAS")])
    assert [len(sentence) for sentence in sentencizer(doc).sents] == [4, 3]


def test_splitting_refuses_annotated_tokens():
    doc = Doc(BLANK.vocab, ["gout"], tags=["NN"])
    with pytest.raises(OrthnerError, match="first=True"):
        pipeline(split_tokens=True)(doc)


def test_processes_and_pickles_give_the_same(nlp):
    expected = list(map(mentions, nlp.pipe(TEXTS)))
    assert list(map(mentions, nlp.pipe(TEXTS, n_process=2, batch_size=2))) == expected
    assert list(map(mentions, pickle.loads(pickle.dumps(nlp)).pipe(TEXTS))) == expected


def test_a_text_that_is_too_long_goes_to_the_error_handler():
    nlp, refused = pipeline(), []
    docs = [Doc(nlp.vocab, ["a" * 1000] * 1001), nlp.make_doc(TEXT)]
    with pytest.raises(OrthnerError, match="the limit is 1,000,000"):
        list(nlp.pipe(docs))
    nlp.set_error_handler(lambda name, component, docs, error: refused.extend(docs))
    assert list(nlp.pipe(docs)) == docs[1:]
    assert refused == docs[:1]


def test_a_saved_pipeline_takes_the_users_files_along(tmp_path, monkeypatch):
    home = tmp_path / "home"
    shutil.copytree(find_export(), home / "run" / "export" / "3")
    (home / "run" / "train.txt").write_text("private")
    (home / "ids.csv").write_text("id,name\nLAB:1,cisplatin\n")
    monkeypatch.chdir(home)
    nlp = pipeline(model="run", vocabularies=["Chemical=ids.csv"], labels=["Chemical"])
    expected = mentions(nlp(TEXT))
    assert expected[0][1][0].id == "LAB:1"
    monkeypatch.chdir(tmp_path)
    nlp.to_disk("saved")
    shutil.rmtree(home)
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    assert not list(moved.rglob("train.txt"))
    spacy.load(moved).to_disk(moved)
    assert mentions(spacy.load(moved)(TEXT)) == expected
    with pytest.raises(OrthnerError, match="other does not exist"):
        spacy.load(moved, config={"components.orthner.model": "other"})(TEXT)


def test_the_pretrained_model_is_not_copied_and_a_later_format_is_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    [contents] = (tmp_path / "saved" / "orthner").iterdir()
    assert mentions(spacy.load(tmp_path / "saved")(TEXT)) == mentions(nlp(TEXT))
    for text, message in ((json.dumps({"format_version": 2}), "Upgrade"), ("{", "damaged")):
        contents.write_text(text)
        with pytest.raises(OrthnerError, match=message):
            nlp.get_pipe("orthner").from_disk(contents.parent)


def test_the_entry_point_finds_it_and_loads_no_engine():
    program = (
        "import sys, spacy; spacy.blank('xx').add_pipe('orthner');"
        "sys.exit(' '.join({'tensorflow', 'onnxruntime', 'lxml'} & set(sys.modules)) or None)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_real_abstracts_mentions_reach_ents(shared):
    documents = read_documents([shared / "more-corpora" / "biored" / "dev.pubtator"])
    reach = measure([document.text for document in documents], split_tokens=False)
    assert reach.in_spans == reach.mentions > 3000
    assert reach.in_ents >= 0.97 * reach.mentions


def test_terms_keep_their_ids_and_are_saved(tmp_path):
    terms = tmp_path / "terms.csv"
    terms.write_text("name,label,id\ncisplatin,Drug,LAB:1\nGermline,Origin,\n")
    pipeline(terms=[str(terms)], link=True).to_disk(tmp_path / "saved")
    terms.unlink()
    [doc] = spacy.load(tmp_path / "saved").pipe([TEXT], n_process=2)
    found = {span.text: (span.label_, span.kb_id_) for span in doc.ents}
    assert (found["cisplatin"], found["Germline"]) == (("Drug", "LAB:1"), ("Origin", ""))
    assert found["BRCA1"] == ("Gene", "NCBIGene:672")


def test_saving_names_a_term_list_that_is_missing(tmp_path):
    with pytest.raises(OrthnerError, match=r"gone\.csv: there is no such file"):
        pipeline(terms=[str(tmp_path / "gone.csv")]).to_disk(tmp_path / "saved")
