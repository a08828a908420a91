import pytest

from keras_orthner.errors import FileError
from tests.keras_orthner.formats.samples import (
    WEBANNO,
    bioc_annotation,
    bioc_passage,
    bioc_xml,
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
    ("a.json", '[{"text": "a"},\n{"text": "b"}\n{"text": "c"}]', 3, "Expecting ','"),
    ("a.json", '[{"text": "a"},\n{"text": "b"}', 2, "not JSON"),
    ("a.json", '[{"text": "a"},\n{"text": "b', 2, "not JSON"),
    ("a.json", '[{"text": "a", "x": [{"start": "0", "end": 1, "labels": ["X"]}]}]', 1, "a mention"),
    ("a.json", '[{"id": ' + "9" * 5000 + "}]", 1, "too long"),
    ("a.json", '[{"text": "a"},\n7]', 2, "not a JSON object"),
    ("a.json", '{\n "v": "1",\n "rows": [{"text": "a"}]\n}', 1, "Give a list of objects"),
    ("a.jsonl", '{"text": "a", "x": ' + "[" * 200 + "]" * 200 + "}", 1, "100 levels"),
    ("a.jsonl", '{"tokens": ["a", "b"], "ner_tags": ["O"]}', 1, "2 tokens and 1 tags"),
    ("a.jsonl", '{"tokens": ["a"], "ner_tags": ["Disease"]}', 1, "not a tag"),
    ("a.ris", "TY  - JOUR\nTI  - A\nER  - \nTY  - JOUR\nTI  - Gou", 4, "may be cut"),
    ("a.tsv", WEBANNO + "#Text=gout\n1-1\t0-3\tflu\t_\t_", 6, "'flu' is not next"),
    ("a.tsv", WEBANNO + "#Text=gout\n1-1\t0-4\tgout\t_", 6, "1 features"),
    ("a.tsv", 'id\ttext\n1\t"Silent gout\nand more\n2\tflu\n', 2, "Close the quotes"),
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


@pytest.mark.parametrize(("name", "content", "line", "words"), FAULTS, ids=lambda v: str(v)[:40])
def test_a_fault_is_located_and_explained(read, name, content, line, words):
    with pytest.raises(FileError) as caught:
        read(name, content)
    assert f"{name}:{line}: " in str(caught.value)
    assert words in str(caught.value)
