import pytest

from keras_orthner.formats import read_documents, write_documents

COUNTS = {
    "bioc/22439397_abstract_240916.json": (1, 37),
    "bioc/CDR_TestSet.BioC.xml": (500, 9809),
    "bioc/NCBIdevset-example.json": (9, 74),
    "bioc/aioner_ex2_pmc_fulltext.xml": (1, 0),
    "bioc/sentence-level.json": (1, 0),
    "bionlp-st": (1, 36),
    "brat/PMID-10429004.ann": (1, 23),
    "brat/elliptic-coordination.txt": (1, 9),
    "conll/ncbi/train.tsv": (5424, 5134),
    "conll/ncbi/devel.tsv": (923, 787),
    "conll/ncbi/test.tsv": (940, 960),
    "conll/scibert_sciie_test.txt": (100, 1683),
    "csv/pubmed_export.csv": (10, 0),
    "doccano/doccano_relation_extraction.jsonl": (1, 4),
    "doccano/doccano_sequence_labeling.jsonl": (3, 4),
    "medline/pubmed_result2.txt": (4, 0),
    "pmc-jats/pone.0046493.nxml": (1, 0),
    "pubmed-xml/bookdocument.xml": (1, 0),
    "pubmed-xml/pubmed1.xml": (2, 0),
    "pubmed-xml/pubmed2.xml": (2, 0),
    "pubmed-xml/pubmed4.xml": (1, 0),
    "pubmed-xml/pubmed6.xml": (1, 0),
    "pubtator/22429397_abstract_240916.pubtator": (1, 37),
}


@pytest.mark.parametrize("name", COUNTS)
def test_documents_and_mentions(shared, name):
    documents = list(read_documents([shared / "formats" / name]))
    assert (len(documents), sum(len(d.entities) for d in documents)) == COUNTS[name]
    assert all(document.text.strip() for document in documents)


@pytest.mark.parametrize(
    "names",
    [
        ("corpora/bc5cdr/CDR_TestSet.PubTator.txt", "formats/bioc/CDR_TestSet.BioC.xml"),
        ("formats/pubtator", "formats/bioc/22439397_abstract_240916.json"),
    ],
)
def test_pubtator_and_bioc_agree(shared, names):
    def mentions(document):
        return sorted((*e[:3], [concept.id for concept in e.concepts]) for e in document.entities)

    first, second = (
        [(d.id, d.text, d.passages, mentions(d)) for d in read_documents([shared / name])]
        for name in names
    )
    assert first == second


def test_conll_is_written_again_as_it_came(shared, tmp_path):
    source = shared / "formats/conll/ncbi/devel.tsv"
    write_documents(read_documents([source]), tmp_path / "a.jsonl")
    write_documents(read_documents([tmp_path / "a.jsonl"]), tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_bytes() == source.read_bytes()
