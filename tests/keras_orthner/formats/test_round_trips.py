import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from keras_orthner import Document, Entity, Passage
from keras_orthner.formats import read_documents, write_documents
from tests.keras_orthner.formats.samples import spans

AWKWARD = st.sampled_from([*' \t\r\n\x0c\x00\x85\u2028\ufeff\xa0|<&"#,.;Oaβ𝛽', "\r\n", "|t|"])
TEXTS = st.lists(AWKWARD | st.characters(codec="utf-8"), max_size=20).map("".join)
CRLF = Document("0", "Fever.\r\nThen asthma.\r\n", [Entity(13, 19, "Disease", "asthma")])


@st.composite
def corpora(draw):
    documents = []
    for number, text in enumerate(draw(st.lists(TEXTS, min_size=1, max_size=3))):
        places = st.integers(0, len(text))
        entities = [
            Entity(start, end, draw(st.sampled_from(["Gene", "cell-type"])), text[start:end], score)
            for start, end, score in draw(
                st.lists(st.tuples(places, places, st.none() | st.floats(0, 1)), max_size=6)
            )
            if start < end
        ]
        edges = sorted(draw(st.lists(places, max_size=4)))
        passages = [Passage(*pair, "part") for pair in zip(edges[::2], edges[1::2], strict=False)]
        meta = draw(st.sampled_from([{}, {"year": 2020, "doi": "10.1/x", "mesh": ["a"]}]))
        entities.sort(key=lambda entity: entity[:3])
        documents.append(Document(str(number), text, entities, passages, meta=meta))
    return documents


def written_and_read(documents, format):
    with TemporaryDirectory() as folder:
        path = Path(folder, "out")
        write_documents(documents, path, format=format)
        return list(read_documents([path]))


@pytest.mark.parametrize("format", ["jsonl", "json", "label-studio", "prodigy"])
@given(documents=corpora())
@example(documents=[CRLF])
def test_json_keeps_everything(format, documents):
    assert written_and_read(documents, format) == documents


@pytest.mark.parametrize(
    ("format", "becomes_a_space"),
    [
        ("brat", "(?!)"),
        ("bioc-json", "(?!)"),
        ("bioc-xml", "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"),
        ("pubtator", "[\n-\r\x1c-\x1e\x85\u2028\u2029]"),
    ],
)
@given(documents=corpora())
@example(documents=[CRLF])
def test_ids_text_and_spans_survive(format, becomes_a_space, documents):
    assert [(d.id, d.text, spans(d)) for d in written_and_read(documents, format)] == [
        (d.id, re.sub(becomes_a_space, " ", d.text), spans(d)) for d in documents
    ]


@pytest.mark.parametrize("format", ["bioc-json", "bioc-xml"])
@given(documents=corpora())
def test_bioc_also_keeps_passages_scores_and_metadata(format, documents):
    for before, after in zip(documents, written_and_read(documents, format), strict=True):
        assert tuple(passage for passage in after.passages if passage.type) == before.passages
        assert [e.score for e in after.entities] == [e.score for e in before.entities]
        assert after.meta == before.meta


@given(corpora())
def test_conll_keeps_the_words_of_text_and_mentions(documents):
    def visible(text):  # the model's tokens hold no invisible character, and no lone accent
        return "".join(c for c in text if unicodedata.category(c)[0] in "LNPS")

    def words(document):
        texts = [document.text, *(entity.text for entity in document.entities)]
        return [squeezed for text in texts if (squeezed := visible(text))]

    documents = [replace(d, entities=d.entities[:1]) for d in documents if visible(d.text)]
    once = written_and_read(documents or [CRLF], "conll")
    assert list(map(words, once)) == list(map(words, documents or [CRLF]))
