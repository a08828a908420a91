import json
import os
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from keras_orthner import Document, Entity, Passage
from keras_orthner.formats import write_documents
from keras_orthner.formats.building import join_passages
from keras_orthner.formats.page import drawn


def page_of(tmp_path, document):
    write_documents([document], tmp_path / "a.html")
    return html.parse(str(tmp_path / "a.html")).getroot()


def test_markup_in_text_ids_and_labels_stays_text(tmp_path):
    text = '"><script>alert(1)</script><img src=x>'
    page = page_of(tmp_path, Document(text, text, [Entity(0, len(text), text, text)]))
    assert not page.xpath("//script | //img | //*[@src or @href]")
    assert page.xpath("//h2/text() | //p/mark/text() | //small/text()") == [text] * 3


def test_overlapping_mentions_scores_and_legend(tmp_path):
    text = "BRCA2 deficiency"
    entities = [Entity(0, 5, "Gene", "BRCA2", 0.987), Entity(0, 16, "Disease", text)]
    page = page_of(tmp_path, Document("1", text, entities))
    assert page.xpath("//p/mark/mark/text()") == ["BRCA2"]
    assert page.xpath("//p/mark/text()") == [" deficiency"]
    assert page.xpath("//small/text()") == ["Gene\xa00.99", "Disease"]
    legend = page.xpath("//header//mark")
    assert [mark.text_content() for mark in legend] == ["Gene 1", "Disease 1"]
    gene, disease = (mark.get("style") for mark in legend)
    assert gene != disease
    assert page.xpath("//p//mark/@style") == [disease, gene, disease]


OUTLINES = {
    "jats": ("title abstract heading paragraph caption table", "h3 p h4 p p p"),
    "pmc bioc": ("front abstract title_1 title_2 title_3 title ref", "h3 p h4 h5 h6 h4 p"),
    "subtitle": ("title title abstract", "h3 h3 p"),
    "other types": ("sentence sentence Note", "p"),
}


@pytest.mark.parametrize(("types", "tags"), OUTLINES.values(), ids=list(OUTLINES))
def test_sections_get_headings(tmp_path, types, tags):
    page = page_of(tmp_path, join_passages("1", [(type, "Gout") for type in types.split()], {}))
    assert [element.tag for element in page.xpath("//article/*")] == ["h2", *tags.split()]
    assert len(page.find_class("unheaded")) == ("h4" in tags)


@given(text=st.text("ab <&\n", max_size=12), data=st.data())
def test_the_text_is_whole_however_passages_and_mentions_lie(text, data):
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    types = st.sampled_from(["title", "heading", "paragraph", "sentence"])
    passages = [Passage(*span, data.draw(types)) for span in data.draw(st.lists(spans))]
    edges = data.draw(st.lists(spans, max_size=4))
    entities = [Entity(a, b, "X", text[a:b]) for a, b in edges if a < b]
    markup = drawn(Document("1", text, entities, passages), lambda *_: "", 3)
    article = html.fromstring(f"<article>{markup}</article>")
    assert "".join(article.xpath(".//text()[not(parent::small)]")) == text
    assert len(article.xpath(".//small")) == len(entities)
    for start, end, _, mention, _ in set(entities):
        if entities.count(Entity(start, end, "X", mention)) == 1:
            marks = article.xpath(f".//mark[@title='X {start}-{end}']")
            assert "".join(mark.text_content() for mark in marks) == mention


def test_filters_are_left_out_where_there_is_nothing_to_filter(tmp_path):
    assert not page_of(tmp_path, Document("1", "gout")).xpath("//input")
    gold = Document("1", "gout", [Entity(0, 4, "Disease", "gout")])
    assert page_of(tmp_path, gold).xpath("//input/@type") == ["checkbox"]


CLICKS = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const seen = [];
for (const name of ["any", "Gene", "0.9", "Gene", "0.95", "any"]) {
  all("label").find(label => label.textContent.split(" ")[0] == name).click();
  seen.push([
    all("main mark").filter(mark => getComputedStyle(mark).backgroundColor != "rgba(0, 0, 0, 0)")
      .map(mark => mark.textContent.trim()).join(" "),
    all("small").filter(caption => caption.offsetParent).length,
    getComputedStyle(all("header b")[0], "::before").content,
  ]);
}
document.title = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")
def test_filters_in_a_browser(tmp_path):
    entities = [
        Entity(0, 5, "Gene", "BRCA2", 0.9),
        Entity(0, 10, "Disease", "BRCA2 loss", 0.899),
        Entity(12, 16, "Disease", "gout"),
    ]
    path = tmp_path / "a.html"
    write_documents([Document("1", "BRCA2 loss, gout", entities)], path)
    # The page forbids scripts, and this copy needs one to click.
    page = re.sub("<meta http-equiv.*", "", path.read_text(encoding="utf-8"))
    path.write_text(page + CLICKS, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom "
    flags += "--disable-background-networking --disable-component-update"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout
    assert json.loads(html.fromstring(dom).findtext(".//title")) == [
        ["BRCA2 BRCA2 loss gout", 3, "none"],
        ["BRCA2 loss gout", 2, "none"],
        ["gout", 1, '"1 of "'],
        ["BRCA2 gout", 2, '"1 of "'],
        ["gout", 1, '"1 of "'],
        ["BRCA2 BRCA2 loss gout", 3, "none"],
    ]
