"""Concept ids, through every format that holds them."""

import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from pyarrow import parquet

from keras_orthner.documents import Concept, Document, Entity
from keras_orthner.formats import read_documents, write_documents
from keras_orthner.labels import relabel

FORMATS = ["pubtator", "bioc-xml", "bioc-json", "brat"]
# The label, the field as it is read, its ids, and the field as it is written.
SPELLINGS = [
    ("Disease", " D003920", "MESH:D003920", "MESH:D003920"),
    ("Chemical", "mesh:C000657245", "MESH:C000657245", "MESH:C000657245"),
    ("Modifier", "D000001+OMIM_100100", "MESH:D000001 OMIM:100100", "MESH:D000001|OMIM:100100"),
    ("Disease", "D000001|-1|D000001", "MESH:D000001", "MESH:D000001"),
    ("Disease", "100100", "OMIM:100100", "OMIM:100100"),
    ("Disease", "-1", "", "-"),
    ("Gene", "-", "", "-"),
    ("GeneOrGeneProduct", "672,675;7", "NCBIGene:672 NCBIGene:675 NCBIGene:7", "672;675;7"),
    ("Gene", "12189(Tax:10090)", "NCBIGene:12189", "12189"),
    ("Thing", "NCBI gene:672", "NCBIGene:672", "NCBIGene:672"),
    ("OrganismTaxon", "9606", "NCBITaxon:9606", "9606"),
    ("Gene", "NCBITaxon:9606", "NCBITaxon:9606", "NCBITaxon:9606"),
    ("CellLine", "CVCL_0030", "Cellosaurus:CVCL_0030", "CVCL:0030"),
    ("cell_line", "CVCL:A1B2", "Cellosaurus:CVCL_A1B2", "CVCL:A1B2"),
    ("SNP", "rs12,rs34", "dbSNP:rs12 dbSNP:rs34", "rs12;rs34"),
    ("Variant", "RS#:12|34", "dbSNP:rs12 dbSNP:rs34", "rs12;rs34"),
    ("Variant", "c|SUB|A|7|T;Gene:5;RS#:12", "c|SUB|A|7|T;Gene:5 dbSNP:rs12", None),
    ("Thing", "p|SUB|R|7|X", "p|SUB|R|7|X", None),
    ("Variant", "c.7+1G>A", "c.7+1G>A", None),
    ("CellLine", "9606", "9606", None),
    ("Disease", "C0011849", "C0011849", None),
    ("Chemical", "CHEBI:1|lab-7", "CHEBI:1 lab-7", None),
    ("Chemical", "InChI=1S/CH4O/c1-2/h2H,1H3", "InChI=1S/CH4O/c1-2/h2H,1H3", None),
]
GOUT = Concept("MESH:D006073", "Gout", 0.75)
BOTH = (Concept("NCBIGene:672", "BRCA1", 0.5), Concept("NCBIGene:675", "BRCA2"))
LINKED = Document(
    "1",
    "BRCA1/2 gout flu",
    [
        Entity(0, 7, "Gene", "BRCA1/2", concepts=BOTH),
        Entity(8, 12, "Disease", "gout", concepts=[GOUT]),
        Entity(13, 16, "Disease", "flu"),
    ],
)


def ids(documents):
    return [[c.id for c in entity.concepts] for d in documents for entity in d.entities]


def written_and_read(documents, format, notes=None):
    with TemporaryDirectory() as folder:
        write_documents(documents, Path(folder, "out"), format=format, notes=notes)
        return list(read_documents([Path(folder, "out")]))


def one_mention(label, *concepts):
    return Document("1", "x", [Entity(0, 1, label, "x", concepts=concepts)])


@pytest.mark.parametrize(("label", "field", "curies", "written"), SPELLINGS)
def test_ids_become_curies_and_survive(read, tmp_path, label, field, curies, written):
    documents = read("a.pubtator", f"1|t|x\n1\t0\t1\tx\t{label}\t{field}\n")
    assert ids(documents) == [curies.split()]
    write_documents(documents, tmp_path / "b.pubtator")
    assert (tmp_path / "b.pubtator").read_text().endswith(f"\t{written or field}\n\n")
    for format in FORMATS:
        assert ids(written_and_read(documents, format)) == [curies.split()]


@settings(max_examples=40)
@given(
    label=st.sampled_from(["Gene", "Species", "Disease", "CellLine", "Thing"]),
    curies=st.lists(
        st.sampled_from(sorted({id for row in SPELLINGS[:16] for id in row[2].split()})),
        unique=True,
        max_size=4,
    ),
    format=st.sampled_from(FORMATS),
)
def test_any_curies_survive_under_any_label(label, curies, format):
    assert ids(written_and_read([one_mention(label, *map(Concept, curies))], format)) == [curies]


@pytest.mark.parametrize(
    ("format", "kept", "lost"),
    [("bioc-xml", 3, []), ("bioc-json", 3, []), ("brat", 2, [2]), ("pubtator", 1, [2, 3])],
)
def test_names_and_scores_are_kept_or_counted(notes, format, kept, lost):
    (document,) = written_and_read([LINKED], format, notes)
    assert [entity.concepts for entity in document.entities] == [
        tuple(Concept(*concept[:kept]) for concept in entity.concepts) for entity in LINKED.entities
    ]
    assert sorted(notes.values()) == lost


@pytest.mark.parametrize(
    ("infons", "concept"),
    [
        ({"type": "Disease", "MESH": "D006073"}, Concept("MESH:D006073")),
        ({"type": "Disease", "cui": "D006073", "name": "Gout"}, Concept("MESH:D006073", "Gout")),
        ({"type": "Species", "identifier": 9606, "name": "9606"}, Concept("NCBITaxon:9606")),
        ({"type": "Other", "NCBI Gene identifier": "672"}, Concept("NCBIGene:672")),
        ({"type": "Gene", "identifier": None, "Identifier": ["672"]}, Concept("NCBIGene:672")),
    ],
)
def test_the_infons_that_hold_ids(read, infons, concept):
    annotation = {"infons": infons, "locations": [{"offset": 0, "length": 1}]}
    record = {"passages": [{"offset": 0, "text": "x", "annotations": [annotation]}]}
    assert read("a.json", json.dumps(record))[0].entities[0].concepts == (concept,)


def test_brat_references_in_any_order_and_file(read, tmp_path, notes):
    (tmp_path / "a.a1").write_text(
        "N1\tReference T2 672\tBRCA1 gene\nT1\tSpecies 0 1\tx\nT2\tGene 2 3\ty\n"
        "N2\tReference E1 GO:1\tbinding\nN3\tReference T9 GO:2\n"
    )
    (tmp_path / "a.a2").write_text("N4\tNCBI_Taxonomy Annotation:T1 Referent:562\n")
    assert [entity.concepts for entity in read("a.txt", "x y")[0].entities] == [
        (Concept("NCBITaxon:562"),),
        (Concept("NCBIGene:672", "BRCA1 gene"),),
    ]
    assert notes == {"concept identifiers left out": 2}


def test_brat_gets_a_prefix_on_every_id(tmp_path):
    write_documents([one_mention("X", GOUT, Concept("7"))], tmp_path / "out", format="brat")
    assert (tmp_path / "out/1.ann").read_text().splitlines()[1:] == [
        "N1\tReference T1 MESH:D006073\tGout",
        "N2\tReference T1 unknown:7\t",
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.parquet"])
def test_tables_gain_columns_only_when_asked(tmp_path, notes, name):
    def table(**options):
        write_documents([LINKED], tmp_path / name, notes=notes, **options)
        if name == "a.parquet":
            return parquet.read_table(tmp_path / name).to_pylist()
        lines = (tmp_path / name).read_text().splitlines()
        return list(csv.DictReader(lines, delimiter="," if name == "a.csv" else "\t"))

    rows = table(concept_columns=True)
    assert [(row["concept_id"] or None, row["concept_name"] or None) for row in rows] == [
        ("NCBIGene:672|NCBIGene:675", "BRCA1|BRCA2"),
        ("MESH:D006073", "Gout"),
        (None, None),
    ]
    assert not notes
    assert list(table()[0]) == ["id", "start", "end", "label", "text", "score"]
    assert notes == {"concept identifiers left out": 3}


def test_a_concept_is_no_formula_in_a_spreadsheet(tmp_path):
    document = one_mention("X", Concept("=1", "@b"))
    write_documents([document], tmp_path / "a.csv", concept_columns=True)
    assert (tmp_path / "a.csv").read_text().endswith('"\'=1","\'@b"\n')


def test_the_page_links_known_ids_and_shows_the_others_as_text(tmp_path):
    others = ["javascript:alert(1)", 'MESH:D006073"><img src=x>', "NCBIGene:1/../x"]
    known = ["Cellosaurus:CVCL_0030", "dbSNP:rs12", "HP:0001997"]
    concepts = [GOUT, *(Concept(id, '"><b>') for id in known + others)]
    write_documents([one_mention("X", *concepts)], tmp_path / "a.html")
    page = html.parse(str(tmp_path / "a.html")).getroot()
    assert page.xpath("//@href | //@src") == [
        "https://meshb.nlm.nih.gov/record/ui?ui=D006073",
        "https://www.cellosaurus.org/CVCL_0030",
        "https://www.ncbi.nlm.nih.gov/snp/rs12",
        "https://purl.obolibrary.org/obo/HP_0001997",
    ]
    assert page.xpath("//small/span/text()") == others
    assert page.xpath("//small/*/@title") == ["Gout 0.75", *['"><b>'] * 6]


def test_mentions_that_are_merged_keep_all_of_their_ids():
    entities = [Entity(0, 1, "A", "x", concepts=BOTH[:1]), Entity(0, 1, "B", "x", concepts=BOTH)]
    (document,) = relabel([Document("1", "x", entities)], {"A": "B"})
    assert [entity.concepts for entity in document.entities] == [BOTH]
