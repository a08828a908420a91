import pytest

from keras_orthner import OrthnerError
from keras_orthner.formats import read_documents

RIS = """\
TY  - JOUR
AU  - Measles Study Group
TI  - Febuxostat in gout
AB  - Urate fell in
ER - positive cases.
AD  - Stroke Unit
AN  - 71
PY  - 2019/05//
DO  - https://doi.org/10.5555/a
ER  -

TY  - CHAP
T1  - Flu
N2  - It spreads.
JF  - Cancer
ER  -
"""
EXPORTS = {
    "ris": RIS,
    "endnote": (
        "%0 Journal Article\n%A Measles Study Group\n%T Febuxostat in gout\n%X Urate fell in\n"
        "ER - positive cases.\n%+ Stroke Unit\n%M 71\n%D 2019\n%R 10.5555/a\n\n"
        "%0 Book Section\n%T Flu\n%X It spreads.\n%J Cancer\n"
    ),
    "web-of-science": (
        "FN Web of Science\nVR 1.0\nPT J\nAU Measles Study Group\nTI Febuxostat\n   in gout\n"
        "AB Urate fell in\n   ER - positive cases.\nCR Roe, 2001, STROKE\n   Doe, 2002, CANCER\n"
        "PY 2019\nDI 10.5555/a\nUT 71\nER\n\nPT B\nTI Flu\nAB It spreads.\nSO CANCER\nER\n\nEF"
    ),
    "refworks": (
        "RT Journal Article\nA1 Measles Study Group\nT1 Febuxostat in gout\nAB Urate fell in\n"
        "ER - positive cases.\nAN 71\nYR 2019\nDO 10.5555/a\n\nRT Book, Section\nT1 Flu\n"
        "AB It spreads.\n"
    ),
}
RIS_AS_SAVED = {
    "a provider's lines": "Provider: A Library\nContent: text/plain\n\n" + RIS,
    "numbered, with links between": "1.\n" + RIS.replace("\n\n", "\nNL  - J\nLink: x\n\n2.\n"),
    "one space": RIS.replace("  -", " -"),
    "through a word processor": RIS.replace("AD  - ", "AD\xa0\xa0–\xa0"),
    "indented": RIS.replace("\n", "\n  "),
    "double spaced": RIS.replace("\n", "\r\r\n"),
    "a field for each paragraph": RIS.replace("\nER - ", "\nAB  - ER - "),
    "a provider's tag": RIS.replace("AD  -", "PMCID  - PMC1\nAD  -"),
    "the type not first": RIS.replace("TY  - CHAP\nT1  - Flu", "T1  - Flu\nTY  - CHAP"),
    "an end left out": RIS.replace("ER  -\n\n", ""),
    "joined files": RIS.replace("ER  -\n\n", "ER  - \ufeff"),
}
EXPECTED = [
    (
        "71",
        "Febuxostat in gout Urate fell in ER - positive cases.",
        {"year": 2019, "doi": "10.5555/a"},
    ),
    ("a-2", "Flu It spreads.", {}),
]


def summary(documents):
    return [(document.id, document.text, document.meta) for document in documents]


@pytest.mark.parametrize("format", EXPORTS)
def test_only_titles_and_abstracts_are_text(read, notes, format):
    documents = read("a.txt", "\ufeff" + EXPORTS[format].replace("\n", "\r\n"))
    assert summary(documents) == EXPECTED
    assert [passage.type for passage in documents[0].passages] == ["title", "abstract"]
    assert not notes


@pytest.mark.parametrize("saved", RIS_AS_SAVED)
def test_ris_as_providers_write_it(read, saved):
    assert summary(read("a.txt", RIS_AS_SAVED[saved])) == EXPECTED


def test_a_folder_gives_exports_and_counts_their_duplicates(tmp_path, notes):
    (tmp_path / "a.ris").write_text(RIS)
    (tmp_path / "b.enw").write_text(EXPORTS["endnote"])
    assert [d.id for d in read_documents([tmp_path], notes=notes)] == ["71", "a-2", "71", "b-2"]
    assert notes == {"documents with the id of an earlier one": 1}


def test_a_reference_with_no_text_is_counted(read, notes):
    assert len(read("a.ris", RIS + "TY  - JOUR\nAU  - Roe\nER  - \n")) == 2
    assert notes == {"references with no title or abstract left out": 1}


def test_prose_named_ris_is_an_error(read):
    with pytest.raises(OrthnerError, match="this is not RIS"):
        read("a.ris", "Please sign in to download your references.")
