import gzip

import pytest

from keras_orthner import OrthnerError
from train.distill.name_lists import as_mentions, lexicon_names, vocabulary_names


def write(folder, **tables):
    for name, lines in tables.items():
        (folder / f"{name}.tsv.gz").write_bytes(gzip.compress("\n".join(lines).encode()))


def mentions(names):
    return [(name.entities[0].label, name.text) for name in as_mentions(names)]


def test_each_name_that_an_author_might_write_is_one_mention(tmp_path):
    diseases = [
        "gout\tD:1",
        "gout\tD:2",
        "lung cancer\tD:3",
        "cancer, lung\tD:3",
        "tumor of lung\tD:3",
    ]
    write(tmp_path, disease=diseases, gene=["TP53\tG:1"], chemical=["urea\tC:1"])
    wanted = [
        ("Chemical", "urea"),
        ("Disease", "gout"),
        ("Disease", "lung cancer"),
        ("Gene", "TP53"),
    ]
    assert mentions(lexicon_names(tmp_path)) == wanted

    write(tmp_path, brand=["ZORBEX\tzorbumab-abcd; urea"])
    found = mentions(lexicon_names(tmp_path, only_brands=True))
    assert found == [("Chemical", name) for name in ("Zorbex", "urea", "zorbumab")]


def test_vocabularies_give_the_names_in_common_use(tmp_path):
    write(
        tmp_path,
        xrefs=[
            "G:1\tUniProtKB:1\tproduct\tx",
            "MESH:D2\tCHEBI:1\texact\tx",
            "T:1\tMESH:D9\texact\tx",
        ],
        disease=["MESH:D1\tBell's Palsy\tpreferred\tmesh", "MESH:D1\tBPY\tsynonym\tmondo"],
        chemical=["MESH:D2\tUric Acid\tpreferred\tmesh", "MESH:D3\tAmylase\tpreferred\tmesh"],
        gene=["G:1\tTP53\tsymbol\thgnc\tNCBITaxon:9606", "G:1\tlarge\talias\thgnc\tNCBITaxon:9606"],
        species=[
            "T:1\tDanio rerio\tpreferred\tx\tspecies",
            "T:2\tRara avis\tpreferred\tx\tspecies",
        ],
        cell_line=[
            "Cellosaurus:CVCL_0030\tHeLa\tpreferred\tx",
            "Cellosaurus:CVCL_ZZ99\tQ-17\tpreferred\tx",
        ],
    )
    names = [name for _, name in mentions(vocabulary_names(tmp_path))]
    assert names == ["HeLa", "uric acid", "Bell's palsy", "TP53", "D. rerio", "Danio rerio"]


def test_a_missing_list_is_named(tmp_path):
    with pytest.raises(OrthnerError, match=r"disease\.tsv\.gz"):
        list(lexicon_names(tmp_path))
