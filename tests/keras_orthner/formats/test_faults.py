import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from keras_orthner.errors import FileError
from tests.keras_orthner.formats.samples import (
    bioc_annotation,
    bioc_passage,
    bioc_xml,
    one_document_files,
    pubmed_xml,
)

GOOD = '{"text": "gout"}\n'
FAULTS = [
    ("a.jsonl", GOOD + '{"text": "gout', 2, "not JSON"),
    ("a.jsonl", GOOD + "[1]", 2, "not a JSON object"),
    ("a.jsonl", '{"body": "gout"}', 1, "--text-column"),
    ("a.jsonl", '{"text": ["gout"]}', 1, "one string"),
    ("a.jsonl", '{"text": "\\ud835"}', 1, "surrogate"),
    ("a.jsonl", '{"text": "𝛽 cells in diabetes", "label": [[12, 20, "X"]]}', 1, "code points"),
    ("a.jsonl", '{"text": "gout", "label": [[0, true, "X"]]}', 1, "not a mention"),
    ("a.jsonl", '{"text": "gout", "label": [[0, 4, " "]]}', 1, "no label"),
    ("a.jsonl", '{"text": "a", "passages": [{"start": 0, "end": 9}]}', 1, "passage 0-9"),
    ("a.pubtator", "1|t|Gout\n1\t0\t3\tGout\tDisease", 2, "'Gou', not 'Gout'"),
    ("a.pubtator", "1|t|Gout\n2\t0\t4\tGout\tDisease", 2, "does not follow"),
    ("a.pubtator", "1|t|Gout\n1\t0\t4\tGout", 2, "separated by tabs"),
    ("a.pubtator", "1|t|Gout\n1 0 4 Gout Disease", 2, "separated by tabs"),
    ("a.pubtator", "1|t|Gout\n2|a|Pain", 2, "does not follow its title"),
    ("a.tsv", "Mutant\tO\np53\n", 2, "'p53' is not a token followed by its tag"),
    ("a.conll", "of O\nvitamin D B-Chemical\n", 2, "expected 2 columns, found 3"),
    ("a.tsv", "gout\tB-Disease\tchecked\n", 1, "If this is CoNLL"),
    ("a.conll", "gout\tDisease\n", 1, "B-Disease"),
    ("a.xml", bioc_xml(bioc_passage(0, "in gout", bioc_annotation(1, 4, "gout"))), 4, "'n go'"),
    ("a.xml", bioc_xml("<passage><text>a</text></passage>"), 2, "has no 'offset'"),
    ("a.xml", bioc_xml(bioc_passage(10**12, "a")), 2, "Correct its offset"),
    ("a.xml", "\n" + pubmed_xml("<ArticleTitle>a & b</ArticleTitle>"), 4, "well-formed"),
    ("a.xml", pubmed_xml("")[:-30], 3, "well-formed"),
    ("a.json", '{"documents": [\n{"passages": []},\n{"id" 1}]}', 3, "not valid JSON"),
    ("a.json", '{"documents": [\n{"passages": []}', 2, "not valid JSON"),
    ("a.nbib", "PMID- 1\nTI  - Gout\nin men\n", 3, "indent"),
    ("a.csv", "id,body\n1,gout\n", 1, "--text-column"),
    ("a.csv", 'id,text\n1,"a\nb"\n2,gout, fever\n', 4, "3 cells"),
    ("a.csv", 'id,text\n1,"gout\n2,fever\n', 2, "Close the quotes"),
    ("a.csv", "text,Text\ngout,fever\n", 1, "two columns"),
    ("a.csv", "id,start,end,label,text,score\n1,0,4,Disease,gout,\n", 1, "table of mentions"),
]


@pytest.mark.parametrize(("name", "content", "line", "words"), FAULTS)
def test_a_fault_is_located_and_explained(read, name, content, line, words):
    with pytest.raises(FileError) as caught:
        read(name, content)
    assert f"{name}:{line}: " in str(caught.value)
    assert words in str(caught.value)


DAMAGEABLE = [
    *one_document_files("gout").values(),
    ("a.xml", bioc_xml(bioc_passage(0, "α gout", bioc_annotation(3, 4, "gout")))),
    ("a.jsonl", '{"text":"ab","entities":[{"start":0,"end":1,"label":"X"}],"tokens":[[0,1]]}'),
    (
        "a.json",
        '[{"infons":{},"passages":[{"offset":0,"text":"ab","annotations":'
        '[{"infons":{"type":"X"},"text":"a","locations":[{"offset":0,"length":1}]}]}]}]',
    ),
]
DAMAGE = st.sampled_from(["", *'\n\t "[]{}<>|,-0\x00é', "null", "[]", '""', "1e9"])


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(file=st.sampled_from(DAMAGEABLE), data=st.data())
def test_a_damaged_file_reads_or_is_reported_but_never_crashes(read, file, data):
    name, content = file
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.integers(0, 6))
    try:
        read(name, content[:start] + data.draw(DAMAGE) + content[end:])
    except FileError as error:
        assert name in str(error)
