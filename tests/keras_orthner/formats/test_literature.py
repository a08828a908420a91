"""PubMed XML, JATS and MEDLINE."""

import pytest

from keras_orthner import Passage
from tests.keras_orthner.formats.samples import pubmed_xml

MARKED_UP = "<i>TP53</i> and vitamin B<sub>12</sub> in gout"
PLAIN = "TP53 and vitamin B12 in gout"
TITLE = "<ArticleTitle>Pain</ArticleTitle>"


@pytest.mark.parametrize(
    ("article", "text"),
    [
        (f"<ArticleTitle>{MARKED_UP}</ArticleTitle>", PLAIN),
        (f"{TITLE}<Abstract><AbstractText>{MARKED_UP}</AbstractText></Abstract>", f"Pain {PLAIN}"),
        (
            f'{TITLE}<Abstract><AbstractText Label="">Gout</AbstractText>'
            '<AbstractText Label="AIM"><b>Asthma</b></AbstractText></Abstract>',
            "Pain Gout Asthma",
        ),
        (f"{TITLE}<Abstract/>", "Pain"),
        ("<ArticleTitle>\n  Go<!-- ? -->ut\n  hurts\n</ArticleTitle>", "Gout hurts"),
        (
            '<ArticleTitle>Low <m:math xmlns:m="http://www.w3.org/1998/Math/MathML">\n'
            " <m:mi>O</m:mi>\n <m:mn>2</m:mn>\n</m:math> hurts</ArticleTitle>",
            "Low O2 hurts",
        ),
    ],
)
def test_pubmed_text(read, article, text):
    assert read("a.xml", pubmed_xml(article))[0].text == text


def test_books_are_documents_and_deletions_are_not(read):
    more = (
        "<PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>Gout</BookTitle></Book>"
        "<Abstract><AbstractText>It hurts.</AbstractText></Abstract></BookDocument>"
        "</PubmedBookArticle><DeleteCitation><PMID>9</PMID></DeleteCitation></PubmedArticleSet>"
    )
    documents = read("a.xml", pubmed_xml(TITLE).replace("</PubmedArticleSet>", more))
    assert [(d.id, d.text) for d in documents] == [("1", "Pain"), ("5", "Gout It hurts.")]
    assert documents[1].passages == (Passage(0, 4, "title"), Passage(5, 14, "abstract"))


def test_entities_are_not_expanded_and_no_other_file_is_read(read, tmp_path, notes):
    (tmp_path / "other.txt").write_text("private")
    (tmp_path / "broken.dtd").write_text("<!not a DTD")
    prolog = (
        f'<!DOCTYPE PubmedArticleSet SYSTEM "{(tmp_path / "broken.dtd").as_uri()}" ['
        f'<!ENTITY a "expanded"><!ENTITY b SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    )
    content = pubmed_xml("<ArticleTitle>&a; &b; &amp; &#946;</ArticleTitle>", prolog)
    assert read("a.xml", content)[0].text == "&a; &b; & β"
    assert list(notes.values()) == [2]


def test_xml_is_read_in_its_declared_encoding(read):
    prolog = '<?xml version="1.0" encoding="ISO-8859-1"?>'
    content = pubmed_xml("<ArticleTitle>Ménière</ArticleTitle>", prolog)
    assert read("a.xml", content.encode("latin-1"))[0].text == "Ménière"


def test_jats_blocks_are_passages_and_never_run_together(read):
    (document,) = read(
        "a.nxml",
        '<article><front><article-meta><article-id pub-id-type="pmc">7</article-id>'
        "<title-group><article-title>B<sub>12</sub></article-title></title-group>"
        "<abstract><p>Gout.</p></abstract></article-meta></front><body><sec><title>Aim</title>"
        "<p>Before<table-wrap><label>1</label><caption><p>Doses</p></caption><table><tr>"
        "<td>5<break/>mg</td><td>flu</td></tr></table></table-wrap>after</p></sec></body>"
        "<back><ref-list><article-title>Cited</article-title></ref-list></back></article>",
    )
    assert document.id == "PMC7"
    assert document.text == "B12\nGout.\nAim\nBefore\nDoses\n5 mg\nflu\nafter"
    kinds = " ".join(passage.type for passage in document.passages)
    assert kinds == "title abstract heading paragraph caption table table paragraph"


def test_medline_joins_continued_lines(read):
    first, second = read(
        "a.txt",
        "\nPMID- 1\nDP  - 2006 Jan\nTI  - Gout \n      hurts.\nLID - 10.1/x [doi]\n"
        "AB  - It does.\nAD  - A\n      place.\n\nPMID- 2\nBTI - Flu\n",
    )
    assert (first.text, first.meta) == ("Gout hurts. It does.", {"year": 2006, "doi": "10.1/x"})
    assert (second.id, second.text) == ("2", "Flu")


def cite(mark, kind="bibr"):
    return f'<xref ref-type="{kind}" rid="r">{mark}</xref>'


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        (f"TP53<sup>{cite(4)}</sup> binds", "TP53 binds"),
        (f"gout<sup>{cite(1)},{cite(2)}</sup>.", "gout."),
        (f"gout<sup>[{cite(1)}-3]</sup>.", "gout."),
        (f"gout{cite(7)}, flu", "gout, flu"),
        (f"gout{cite(7)},{cite(8)}\u2013{cite('9a')} and", "gout and"),
        (f"gout{cite('<sup>7</sup>')}<sup>,</sup>{cite('<sup>8</sup>')} and", "gout and"),
        (f"<italic>TP53</italic><bold>{cite(4)}</bold> binds", "TP53 binds"),
        (f"gout <sup>{cite(7)}</sup> and", "gout and"),
        (f"gout.<sup>{cite(7)}</sup>Flu", "gout. Flu"),
        (f"aspirin{cite('a', 'table-fn')}", "aspirin"),
        (f"Ca<sup>2+{cite(7)}</sup> ions", "Ca2+ ions"),
        (f"Apc<sup><italic>Min</italic>{cite(7)}</sup> mice", "ApcMin mice"),
        (f"gout{cite('Li 2010')}.", "gout Li 2010."),
        (f"gout [{cite(1)},{cite(2)}] and {cite('[3]')}", "gout [1,2] and [3]"),
        (f"{cite('Li et al.')} ({cite(2010)}) saw", "Li et al. (2010) saw"),
        (f"Fig.{cite(2, 'fig')}: m<sup>2</sup> of <sup>18</sup>F", "Fig.2: m2 of 18F"),
    ],
)
def test_marks_of_citations_spoil_no_word(read, paragraph, text):
    assert read("a.nxml", f"<article><body><p>{paragraph}</p></body></article>")[0].text == text


def test_subtitles_and_english_translations(read, notes):
    (document,) = read(
        "a.nxml",
        '<article xml:lang="es"><front><article-meta><title-group><article-title>Asma'
        '</article-title><subtitle>Un caso</subtitle><trans-title-group xml:lang="en-GB">'
        "<trans-title>Asthma</trans-title><trans-subtitle>A case</trans-subtitle>"
        '</trans-title-group><trans-title xml:lang="fr">Asthme</trans-title></title-group>'
        '<abstract>Tos.</abstract><trans-abstract xml:lang="fr"><p>Toux.</p></trans-abstract>'
        '<trans-abstract xml:lang="en"><p>Cough.</p></trans-abstract></article-meta></front>'
        '<sub-article article-type="reply"><body><p>No.</p></body></sub-article>'
        '<sub-article article-type="translation" xml:lang="en"><body><p>Yes.</p></body>'
        "</sub-article></article>",
    )
    assert document.text == "Asma\nUn caso\nAsthma\nA case\nTos.\nCough.\nYes."
    kinds = [passage.type for passage in document.passages]
    assert kinds == ["title"] * 4 + ["abstract"] * 2 + ["paragraph"]
    assert notes == {"titles and abstracts in other languages left out": 2}


def test_europe_pmc_s_bulk_files(read):
    articles = (
        f'<article><front><article-meta><article-id pub-id-type="pmcid">{number}</article-id>'
        "</article-meta></front><body><p>Gout</p></body></article>"
        for number in (7, 8)
    )
    documents = read("a.xml", f"<articles>{''.join(articles)}</articles>")
    assert [(d.id, d.text) for d in documents] == [("PMC7", "Gout"), ("PMC8", "Gout")]


@pytest.mark.parametrize(
    ("title", "vernacular", "abstract", "others", "text"),
    [
        ("[Not Available].", "Gicht", "", {}, "Gicht"),
        ("[Not Available].", "", "", {}, "[Not Available]."),
        ("[Gout].", "Gicht", "", {"ger": "Schmerz", "eng": "Pain"}, "[Gout]. Pain"),
        ("Gout", "", "Own", {"eng": "Other"}, "Gout Own"),
        ("Gout", "", "", {"ger": "Schmerz"}, "Gout"),
    ],
)
def test_what_stands_in_for_a_title_or_an_abstract(read, title, vernacular, abstract, others, text):
    xml = pubmed_xml(
        f"<ArticleTitle>{title}</ArticleTitle><VernacularTitle>{vernacular}</VernacularTitle>"
        f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>"
    )
    medline = f"PMID- 1\nTI  - {title}\nTT  - {vernacular}\nAB  - {abstract}\n"
    for language, other in others.items():
        element = f'<OtherAbstract Language="{language}"><AbstractText>{other}</AbstractText>'
        xml = xml.replace("</MedlineCitation>", f"{element}</OtherAbstract></MedlineCitation>")
        medline += f"OAB - {other}\nOABL- {language}\n"
    assert read("a.xml", xml)[0].text == read("a.nbib", medline)[0].text == text
