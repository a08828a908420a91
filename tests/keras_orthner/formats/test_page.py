from lxml import html

from keras_orthner import Document, Entity
from keras_orthner.formats import write_documents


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
    assert page.xpath("//p/mark/text()") == ["BRCA2", " deficiency"]
    assert page.xpath("//small/text()") == ["Gene\xa00.99", "Disease"]
    legend = page.xpath("//header/mark")
    assert [mark.text_content() for mark in legend] == ["Gene 1", "Disease 1"]
    assert legend[0].get("style") != legend[1].get("style")
    assert [mark.get("style") for mark in legend] == page.xpath("//p/mark/@style")
