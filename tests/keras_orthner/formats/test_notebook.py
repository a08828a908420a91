from io import StringIO
from types import SimpleNamespace

import pytest
from lxml import html

from keras_orthner import Concept, Document, Entity, Passage


def drawing_of(document):
    return html.fromstring(document._repr_html_())


def test_it_shows_mentions_ids_and_headings_with_inline_styles_alone():
    gout = Entity(0, 4, "Disease", "Gout", 0.987, concepts=[Concept("MESH:D006073", "Gout")])
    drawing = drawing_of(Document("7", "Gout hurts.", [gout], [Passage(0, 4, "title")]))
    assert drawing.text_content() == "7: 1 mentionGoutDisease\xa00.99 MESH:D006073 hurts."
    assert {element.tag for element in drawing.iter()} == {"div", "mark", "small", "a"}
    [mark] = drawing.iter("mark")
    assert "color:inherit" in mark.get("style")
    assert "color:inherit" in drawing.find(".//a").get("style")
    assert "bold" in mark.getparent().get("style")


def test_text_is_neither_markup_nor_mathematics():
    text = '"><img src=x> costs $5 or $6 \\(a\\) \\begin{b}'
    entity = Entity(0, len(text), text, text, concepts=[Concept(text, text)])
    drawing = drawing_of(Document(text, text, [entity]))
    assert not drawing.xpath("//img")
    assert drawing.text_content().count(text) == 4
    assert drawing.xpath("//mark/@title") == [f"{text} 0-{len(text)}"]
    assert {part for part in drawing.itertext() if {"$", "\\"} & set(part)} == {"$", "\\"}


def test_a_lone_surrogate_does_not_keep_the_notebook_from_being_saved():
    assert "a\ufffdb".encode() in Document("1", "a\ud800b")._repr_html_().encode()


HUGE = {
    "long": ([(0, 4), (19_998, 20_002)], "Showing 1 of them, in the first 20,000 of 1,000,000"),
    "dense": ([(n, n + 4) for n in range(0, 50_000, 5)], "Showing 500 of them, in the first 2,500"),
    "nested": ([(0, n) for n in range(1, 2_000)], "Showing 500 of them"),
}


@pytest.mark.parametrize(("spans", "note"), HUGE.values(), ids=list(HUGE))
def test_a_huge_document_is_cut_short_and_says_so(spans, note):
    text = "gout " * 200_000
    document = Document("1", text, [Entity(a, b, "Disease", text[a:b]) for a, b in spans])
    drawing, plain = document._repr_html_(), StringIO()
    document._repr_pretty_(SimpleNamespace(text=plain.write), False)
    assert note in drawing
    assert len(drawing) < 700_000
    assert len(plain.getvalue()) < 21_000
