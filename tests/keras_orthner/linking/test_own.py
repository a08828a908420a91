from pathlib import Path

import pytest

from keras_orthner import Linker, OrthnerError
from tests.linking import ids, mentions

OBO = """format-version: 1.2
date: 31:31:2020 no time

[Term]
id: HP:0001250
name: Seizure
synonym: "Fits" RELATED layperson [] {source="x"}
synonym: "Attack" BROAD []
xref: not a proper xref

[Term]
id: HP:0000001
name: Gout
is_obsolete: true

[Term]
id: HP:0000107
name:Renal cyst
synonym: "Fits" EXACT []

[Typedef]
id: part_of
name: part of
"""
TABLES = {
    "plain.tsv": "name\tlabel\tid\nZX-12\tChemical\tLAB:12\nzorbol, red\tChemical\tLAB:12\n",
    "excel.csv": "\ufeffsep=;\r\nLab, 2024\r\nID;Name;Label\r\n\r\nLAB:12;ZX-12;chemical\r\n"
    'LAB:12;"zorbol, red";Chemical;',
    "terms.csv": 'name, id\nZX-12, LAB:12\n"zorbol, red", LAB:12\naspirin\n',
}


def load(name, content, label=""):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Linker.load(vocabularies=[label + name])


def test_an_ontology_comes_first_for_its_label():
    linker = load("hp.obo", OBO, "Disease=")
    assert ids(linker, "[seizures]D [cysts, renal]D [fits]D [gout]D [attack]X [seizure]X") == [
        *("HP:0001250", "HP:0000107", "HP:0000107", "MESH:D006073", "", ""),
    ]
    assert ids(linker, "[Renal cysts]D ([RC]D), [seizure or renal cyst]D") == [
        *("HP:0000107", "HP:0000107", "HP:0001250 HP:0000107"),
    ]
    assert ids(load("hp.obo", OBO), "[seizure]X [attack]X") == ["HP:0001250", ""]


@pytest.mark.parametrize(("name", "content"), TABLES.items(), ids=list(TABLES))
def test_a_table(name, content):
    linker = load(name, content)
    assert ids(linker, "[zx12]C [ZX-13]C [aspirin]C") == ["LAB:12", "", "MESH:D001241"]
    [document] = linker.link([mentions("[red zorbol]C")])
    assert document.entities[0].concepts == (("LAB:12", "ZX-12", 1.0),)


def test_a_name_with_two_ids_is_half_sure():
    linker = load("a.csv", "name,id\nbuffer,A:1\nbuffer,A:2\n")
    [document] = linker.link([mentions("[buffer]X")])
    assert document.entities[0].concepts == (("A:1", "buffer", 0.5),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name,label\ngout,Disease\n", "no header has the columns name and id"),
        ("a.csv", "name,id\n1,2-diol,A:1\n", r"a.csv:2: this row has 3 cells"),
        ("a.csv", 'name,id\n"gout,A:1\n', r"a.csv:2: this row cannot be read"),
        ("a.csv", "name,id\n,A:1\n", r"a.csv:2: this row has no name"),
        ("a.csv", "name,id\n", "it has no names"),
        ("a.csv", b"name,id\nM\xe9ni\xe8re,A:1\n", "Save the vocabulary as UTF-8"),
        ("a.obo", OBO.replace('"Fits" EXACT', "Fits"), r"a.obo:19: this is not OBO"),
    ],
)
def test_a_fault_is_named(name, content, message):
    with pytest.raises(OrthnerError, match=message):
        load(name, content)
