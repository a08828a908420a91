import pytest

from keras_orthner import OrthnerError
from tests.keras_orthner.formats.samples import WEBANNO, spans

NESTED = (
    WEBANNO
    + """\
#Sentence.id=s1
#Text=𝛽 BRCA2 deficiency
1-1\t0-2\t𝛽\t_\t_\t
1-2\t3-8\tBRCA2\t*[1]|NCBIGene:675[2]\tDisease[1]|Gene[2]\t
1-3\t9-19\tdeficiency\t*[1]\tDisease[1]\t

#Text=antiinsulin,
#Text=IL_6
2-1\t21-32\tantiinsulin\t_\t_\t
2-1.1\t25-32\tinsulin\t*\tChemical\t
2-2\t32-33\t,\t_\t_\t
2-3\t34-38\tIL\\_6\t*\tcell\\_signal\t
"""
)


@pytest.mark.parametrize(
    "content",
    [
        NESTED,
        NESTED.replace("\t\n", "\n"),
        NESTED.replace("#Text=antiinsulin,", '"#Text=antiinsulin,"\t\t'),
    ],
    ids=["clean", "trimmed", "through a spreadsheet"],
)
def test_stacked_escaped_and_partial_tokens(read, notes, content):
    (document,) = read("a.tsv", content)
    assert document.text == "𝛽 BRCA2 deficiency  antiinsulin,\nIL_6"
    assert [(entity.text, entity.label) for entity in document.entities] == [
        ("BRCA2", "Gene"),
        ("BRCA2 deficiency", "Disease"),
        ("insulin", "Chemical"),
        ("IL_6", "cell_signal"),
    ]
    assert document.entities[0].concepts[0].id == "NCBIGene:675"
    assert [passage[:2] for passage in document.passages] == [(0, 18), (20, 37)]
    assert not notes


def test_layers_of_ones_own(read, notes):
    content = (
        "#FORMAT=WebAnno TSV 3.2\n"
        "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n"
        "#T_SP=webanno.custom.Finding|negated|kind\n"
        "#T_SP=webanno.custom.Drug|\n"
        "#T_RL=webanno.custom.Treats|how|BT_webanno.custom.Finding\n\n"
        "#Text=gout flu urate\n"
        "1-1\t0-4\tgout\tNN\tfalse\tDisease\t_\t_\t_\n"
        "1-2\t5-8\tflu\tNN\t*\tDisease\t_\twell\t1-1\n"
        "1-3\t9-14\turate\tNN\t_\t_\t*\t_\t_\n"
    )
    assert spans(read("a.tsv", content)[0]) == [
        (0, 4, "Disease"),
        (5, 8, "Disease"),
        (9, 14, "Drug"),
    ]
    assert notes == {
        "annotations of the layer 'POS' left out": 3,
        "relations, events and attributes left out": 2,
    }


def test_a_file_cut_inside_a_sentence_is_an_error(read):
    with pytest.raises(OrthnerError, match="may be cut"):
        read("a.tsv", NESTED[: NESTED.index("2-2")])
