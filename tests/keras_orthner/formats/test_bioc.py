import dataclasses
import json
from xml.etree import ElementTree

import pytest
from bioc import biocjson, biocxml

from keras_orthner import Document, Entity, Passage
from keras_orthner.formats import write_documents
from tests.keras_orthner.formats.samples import bioc_annotation, bioc_passage, bioc_xml, spans


@pytest.mark.parametrize("offset", [11, 13], ids=["characters", "bytes"])
def test_offsets_in_either_unit(read, offset):
    passage = bioc_passage(0, "α and β in gout", bioc_annotation(offset, 4, "gout"))
    assert read("a.xml", bioc_xml(passage))[0].entities == (Entity(11, 15, "Disease", "gout"),)


def test_the_other_mentions_decide_a_unit_that_is_in_doubt(read):
    marks = bioc_annotation(5, 1, "a"), bioc_annotation(9, 4, "gout")
    (document,) = read("a.xml", bioc_xml(bioc_passage(0, "αβ a a gout", *marks)))
    assert spans(document) == [(3, 4, "Disease"), (7, 11, "Disease")]


def test_folded_mentions_keep_the_spelling_of_the_text(read):
    (document,) = read("a.xml", bioc_xml(bioc_passage(0, "TNF-α", bioc_annotation(0, 5, "TNF-a"))))
    assert document.entities[0].text == "TNF-α"


@pytest.mark.parametrize(
    "abstract",
    [
        bioc_passage(40, "It was gout."),
        "<passage><offset>40</offset><sentence><offset>40</offset><text>It was</text></sentence>"
        "<sentence><offset>47</offset><text>gout.</text></sentence></passage>",
    ],
    ids=["passage", "sentences"],
)
@pytest.mark.parametrize(("name", "library"), [("out.xml", biocxml), ("out.json", biocjson)])
def test_passages_keep_their_offsets_for_the_bioc_library(read, tmp_path, abstract, name, library):
    (document,) = read("a.xml", bioc_xml(bioc_passage(0, "A case"), abstract))
    tagged = dataclasses.replace(document, entities=[Entity(47, 51, "Disease", "gout", 0.5)])
    write_documents([tagged], tmp_path / name)
    with (tmp_path / name).open("rb") as file:
        title, second = library.load(file).documents[0].passages
    assert (title.text, title.annotations) == ("A case", [])
    assert (second.offset, second.text) == (40, "It was gout.")
    (annotation,) = second.annotations
    assert [(place.offset, place.length) for place in annotation.locations] == [(47, 4)]
    assert annotation.infons == {"type": "Disease", "score": "0.5"}


def test_characters_that_xml_cannot_hold_become_spaces(tmp_path, notes):
    document = Document("1", "Page one\x0cgout & <5 mg", [Entity(9, 13, "Disease", "gout")])
    write_documents([document], tmp_path / "a.xml", notes=notes)
    root = ElementTree.parse(tmp_path / "a.xml")
    assert root.findtext(".//passage/text") == "Page one gout & <5 mg"
    assert root.find(".//location").attrib == {"offset": "9", "length": "4"}
    assert list(notes.values()) == [1]


RECORD = {"id": 7, "passages": [{"offset": 0, "text": "gout", "infons": {"type": "title"}}]}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"documents": [RECORD, RECORD]}, indent=2),
        json.dumps({"PubTator3": [RECORD, RECORD]}),
        json.dumps([{"documents": [RECORD]}, {"documents": [RECORD]}]),
        json.dumps([RECORD, RECORD]),
        f"{json.dumps(RECORD)}\n{json.dumps(RECORD)}\n",
    ],
)
def test_json_envelopes(read, content):
    assert read("a.json", content) == [Document("7", "gout", passages=[Passage(0, 4, "title")])] * 2
