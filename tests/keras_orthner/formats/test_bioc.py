import dataclasses
import json
import tracemalloc
from xml.etree import ElementTree

import pytest
from bioc import biocjson, biocxml

from keras_orthner import Document, Entity, Passage
from keras_orthner.errors import FileError
from keras_orthner.formats import read_documents, write_documents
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


def one_passage(infons=None, **record):
    return json.dumps({"passages": [{"offset": 0, "text": "gout", "infons": infons}], **record})


@pytest.mark.parametrize(
    ("content", "id", "meta"),
    [
        (one_passage(id="7", pmid=22, pmcid="PMC7"), "22", {"pmcid": "PMC7"}),
        (
            one_passage({"article-id_pmc": "7", "article-id_pmid": "22"}, id="7"),
            "22",
            {"pmcid": "PMC7"},
        ),
        (one_passage({"article-id_pmc": "7"}, id="7"), "PMC7", {"pmcid": "PMC7"}),
        (one_passage({"article-id_pmc": "PMC7"}, id="22", pmid=22, pmcid=None), "22", {}),
        (one_passage({"article-id_pmid": "22"}, id="mine"), "mine", {}),
    ],
)
def test_a_full_text_is_named_by_its_pmid(read, content, id, meta):
    (document,) = read("a.json", content)
    assert (document.id, document.meta) == (id, meta)


@pytest.mark.parametrize("name", ["a.xml", "a.json"])
@pytest.mark.parametrize("key", ["space_after", "_space_after", "space_before", "json_infons"])
@pytest.mark.parametrize("value", ["X", " ", ["n"]])
def test_metadata_may_have_the_name_of_an_infon_of_ours(tmp_path, name, key, value):
    document = Document("1", "gout\n", passages=[Passage(0, 4, "title")], meta={key: value, "n": 1})
    write_documents([document], tmp_path / name)
    assert list(read_documents([tmp_path / name])) == [document]


@pytest.mark.parametrize(
    "infons",
    [
        {"space_after": "X"},
        {"json_infons": "mine"},
        {"json_infons": '["absent"]'},
    ],
)
def test_another_program_s_infons_stay_metadata(read, infons):
    passage = {"offset": 1, "text": "gout", "infons": {"space_before": "X"}}
    (document,) = read("a.json", json.dumps({"infons": infons, "passages": [passage]}))
    assert (document.text, document.meta) == (" gout", infons)


@pytest.mark.parametrize(
    "value", ["[" * 40_000 + "]" * 40_000, "[" * 500 + "]" * 500, '"\\ud800"'], ids=len
)
def test_json_in_an_infon_that_could_not_be_written_again_stays_a_string(read, value):
    record = {"passages": [], "infons": {"a": value, "json_infons": '["a"]'}}
    assert read("a.json", json.dumps(record))[0].meta == {"a": value}


def test_a_mention_s_other_infons_are_counted(read, notes):
    mark = bioc_annotation(0, 4, "gout").replace("<location", '<infon key="by">me</infon><location')
    read("a.xml", bioc_xml(bioc_passage(0, "gout", mark)))
    assert +notes == {"mentions whose other infons were left out": 1}


@pytest.mark.parametrize(
    "shape", ['{"documents": [{"infons": {"a": DEEP}}]}', '{"infons": DEEP, "documents": []}']
)
def test_deep_json_is_refused_in_little_memory(read, shape):
    tracemalloc.start()
    try:
        with pytest.raises(FileError, match="nested more than 100"):
            read("a.json", shape.replace("DEEP", "[" * 10_000 + "]" * 10_000))
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_gaps_cannot_add_up_to_a_huge_text(read):
    with pytest.raises(FileError, match="18,000,000 characters with no text"):
        read("a.xml", bioc_xml(*(bioc_passage(n * 9_000_000, "") for n in range(3))))


def test_dense_mentions_by_bytes_in_a_long_passage(read):
    marks = (bioc_annotation(2 + 11 * n + 1, 9, "𝛽-TNFa") for n in range(2_000))
    (document,) = read("a.xml", bioc_xml(bioc_passage(0, "é" + " 𝛽-TNFa." * 2_000, *marks)))
    assert [entity.start for entity in document.entities] == list(range(2, 16_002, 8))
