"""Publishers' formats, damaged at random, give documents that can be written, or one error."""

import io
import re

import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from keras_orthner.documents import Concept, Document, Entity, Passage
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.registry import WRITABLE
from keras_orthner.formats.source import Notes

CONCEPTS = [Concept("MESH:D006073", "Gout", 0.5), Concept("x|y z")]
DOCUMENT = Document(
    "1",
    "α gout. Flu\n",
    [Entity(2, 6, "Disease", "gout", 0.5, concepts=CONCEPTS), Entity(8, 11, "Gene", "Flu")],
    [Passage(0, 7, "title"), Passage(8, 11, "abstract")],
    meta={"year": 2020},
)


def rendered(format, documents):
    return "".join(WRITABLE[format].render(documents, Notes())).encode()


def parquet_file():
    file = io.BytesIO()
    columns = {"id": [1, 2], "text": ["α gout", None], "more": [[{"a": 1.5}], []]}
    parquet.write_table(pyarrow.table(columns), file, compression="none", store_schema=False)
    return file.getvalue()


FILES = {
    **{name: rendered(name, [DOCUMENT]) for name in ("pubtator", "bioc-xml", "bioc-json")},
    "parquet": parquet_file(),
    "brat": b"T1\tDisease 2 4;4 6\tgo ut\nN1\tReference T1 MESH:D006073\tGout\nA1\tNegated T1\n",
    "medline": b"PMID- 1\nDP  - 2020\nTI  - Gout\n      hurts\nTT  - a\nOAB - b\nOABL- eng\n",
    "pubmed-xml": b"<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article>"
    b'<ArticleTitle>B<sub>12</sub></ArticleTitle></Article><OtherAbstract Language="eng">'
    b"<AbstractText>Gout</AbstractText></OtherAbstract></MedlineCitation></PubmedArticle>"
    b"<DeleteCitation><PMID>2</PMID></DeleteCitation></PubmedArticleSet>",
    "jats": b"<articles><article><front><article-meta><title-group><subtitle>A</subtitle>"
    b'</title-group><trans-abstract xml:lang="en">B</trans-abstract></article-meta></front><body>'
    b'<p>Gout<sup><xref>1</xref></sup>, flu<xref ref-type="bibr">2</xref></p></body></article>'
    b"</articles>",
}
# Replacing a whole value, or a whole element, gets past the parser and reaches the reader.
UNITS = re.compile(rb'<(\w+)[^<>]*>[^<>]*</\1>|"[^"]*"|\w+|.', re.DOTALL)
VALUES = [b"", b"null", b"[]", b"{}", b"[1]", b'""', b"-1", b"1e999", b"9" * 30, b'"\\ud800"']
DAMAGE = st.sampled_from([*VALUES, b"\n", b"\t", b"|", b"\xff", b"\0", b"&a;"]) | st.binary(
    max_size=2
)


@pytest.mark.parametrize("format", FILES)
@settings(
    max_examples=100, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(data=st.data())
def test_documents_or_one_error(read, tmp_path, format, data):
    units = [match[0] for match in UNITS.finditer(FILES[format])]
    for _ in range(data.draw(st.integers(1, 2))):
        units[data.draw(st.integers(0, len(units) - 1))] = data.draw(
            DAMAGE | st.sampled_from(units)
        )
    content = b"".join(units)
    if format == "brat":
        (tmp_path / "a.ann").write_bytes(content)
        content = DOCUMENT.text
    try:
        documents = read("a.txt", content, format=format)
    except OrthnerError as error:
        assert str(tmp_path) in str(error)
        assert "\n" not in str(error)
    else:
        assert all(d.text[e.start : e.end] == e.text for d in documents for e in d.entities)
        for output in ("jsonl", "pubtator", "bioc-xml", "html"):
            rendered(output, documents)
