"""A valid file of each format, damaged at random, gives sound documents or one clear error."""

import io
import json
import re
import zipfile

import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from keras_orthner import Document, Entity, OrthnerError, Passage
from keras_orthner.documents import Concept
from keras_orthner.formats import read_documents
from keras_orthner.formats.registry import READABLE, WRITABLE
from keras_orthner.formats.source import Notes
from tests.keras_orthner.formats import samples
from tests.keras_orthner.formats.test_annotation_tools import LABEL_STUDIO
from tests.keras_orthner.formats.test_references import EXPORTS
from tests.keras_orthner.formats.test_webanno import NESTED

GOUT = Entity(5, 9, "Disease", "gout", 0.5, concepts=[Concept("MESH:D006073", "Gout", 0.5)])
PASSAGES = [Passage(0, 10, "title"), Passage(11, 20, "abstract")]
DOCUMENT = Document("1", "α in gout. It hurts.", [GOUT], PASSAGES, meta={"year": 2020})
TABLE = 'pmid,title,abstract\n1,Gout,"It ""hurts"",\nbadly."\n2,Flu,\n'
MEMBERS = {"a/b.txt": "gout", "c.jsonl": '{"text": "flu"}'}


def written(format):
    return "".join(WRITABLE[format].render([DOCUMENT, DOCUMENT], Notes()))


def parquet_file():
    file = io.BytesIO()
    columns = {"id": [1, 2], "text": ["α gout", None], "more": [[{"a": 1.5}], []]}
    parquet.write_table(pyarrow.table(columns), file, compression="none", store_schema=False)
    return file.getvalue()


WRITTEN = ("jsonl", "json", "prodigy", "hugging-face", "bioc-xml", "bioc-json", "pubtator", "conll")
FILES = {
    **{format: {"a" + WRITABLE[format].suffixes[0]: written(format)} for format in WRITTEN},
    **{format: {"a.txt": content} for format, content in EXPORTS.items()},
    "label-studio": {"a.json": json.dumps(list(LABEL_STUDIO.values()))},
    "webanno": {"a.tsv": NESTED},
    "brat": {
        "a.ann": "T1\tDisease 0 4;9 15\tlung cancer\nN1\tReference T1 MESH:D1\tx\nA1\tNegated T1\n",
        "a.txt": "lung and cancer\r\n",
    },
    "pubmed-xml": {
        "a.xml": samples.pubmed_xml(
            "<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>"
            "<ArticleTitle>B<sub>12</sub></ArticleTitle>"
            '<Abstract><AbstractText Label="AIM">Gout</AbstractText></Abstract>'
        )
    },
    "jats": {
        "a.nxml": '<article><front><article-meta><article-id pub-id-type="pmc">1</article-id>'
        "<title-group><article-title>Gout</article-title><subtitle>A</subtitle></title-group>"
        '<trans-abstract xml:lang="en">B</trans-abstract></article-meta></front>'
        '<body><sec><p>TP53<sup><xref ref-type="bibr">4</xref></sup>.</p></sec></body></article>'
    },
    "medline": {
        "a.nbib": "PMID- 1\nDP  - 2020\nTI  - Gout\n      in men\nOAB - b\nLID - 10.1/x [doi]\n"
    },
    "parquet": {"a.parquet": parquet_file()},
    "csv": {"a.csv": TABLE},
    "tsv": {"a.tsv": TABLE.replace(",", "\t")},
    "text": {"a.txt": "Gout hurts.\r\n"},
    "tar": {"a.tar": samples.tar_of(MEMBERS, "w")[:2560]},
    "zip": {"a.zip": samples.zip_of(MEMBERS, zipfile.ZIP_STORED)},
}
NOISE = [
    *(character.encode() for character in '\n\r\t "[]{}<>|,;-#\\0\x00é𝛽²'),
    *(
        b"",
        b"null",
        b"[]",
        b"{}",
        b'""',
        b"true",
        b"-1",
        b"1e999",
        b"9" * 5000,
        b'"\\ud800"',
        b"&a;",
        b"\xff",
    ),
]
# Replacing a whole element, string or word gets past the parser and reaches the reader.
PIECE = re.compile(rb'<\w+[^<>]*>[^<>]*</\w+>|"[^"\n]*"|\w+|\0+|.', re.DOTALL)


def mutated(content, chance):
    pieces = PIECE.findall(samples.as_bytes(content))
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, len(pieces))
        end = start + chance.choice([0, 1, 1, 1, 1, 5, 30, len(pieces)])
        elsewhere = chance.randint(0, len(pieces))
        copied = pieces[elsewhere : elsewhere + chance.choice([1, 10])]
        pieces[start:end] = chance.choice([[chance.choice(NOISE)], copied])
    return b"".join(pieces)


def test_every_format_that_we_parse_has_a_file():
    assert set(READABLE) - set(FILES) == {"excel", "lines"}


@pytest.mark.parametrize("format", FILES)
@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(chance=st.randoms(use_true_random=True))
def test_a_damaged_file_reads_or_is_reported_but_never_crashes(tmp_path, format, chance):
    damaged = chance.choice(list(FILES[format]))
    for name, content in FILES[format].items():
        content = mutated(content, chance) if name == damaged else samples.as_bytes(content)
        (tmp_path / name).write_bytes(content)
    named = chance.choice([None, format if format in READABLE else None])
    try:
        documents = list(read_documents([tmp_path / name], format=named))
    except OrthnerError as error:
        assert str(tmp_path / "a.") in str(error)
        assert "\n" not in str(error)
        return
    for document in documents:
        assert all(document.text[e.start : e.end] == e.text for e in document.entities)
    for output in ("jsonl", "pubtator", "bioc-xml", "html"):
        "".join(WRITABLE[output].render(documents, Notes())).encode()
