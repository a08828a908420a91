import csv

import pytest

from keras_orthner import Concept, Document, Entity, OrthnerError
from keras_orthner.formats import read_documents, write_documents

CLEAN = 'pmid,title,abstract,year\n7,Gout,"Pain; ""bad"", too",2020\n8,Flu,,2021\n'
SAVED = {
    "clean": CLEAN,
    "semicolons": 'sep=;\npmid;title;abstract;year\n7;Gout;"Pain; ""bad"", too";2020\n8;Flu;;2021',
    "tabs": 'pmid\ttitle\tabstract\tyear\n7\tGout\tPain; "bad", too\t2020\n8\tFlu\t\t2021\n',
    "padded": 'pmid, title, abstract, year\n7, Gout, "Pain; ""bad"", too", 2020\n8, Flu, , 2021',
    "letter case": CLEAN.replace("pmid,title,abstract", "PMID,Title ,ABSTRACT"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "heading": "Title,My search,,\n\n" + CLEAN,
    "header again": CLEAN.replace("8,", "pmid,title,abstract,year\n8,"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_as_people_save_it(read, saved):
    assert [(d.id, d.text, d.meta) for d in read("a.csv", SAVED[saved])] == [
        ("7", 'Gout Pain; "bad", too', {"year": "2020"}),
        ("8", "Flu", {"year": "2021"}),
    ]


def test_named_columns(read):
    documents = read("a.txt", "Key;Note\nx;gout\n", text_columns=["note"], id_column="key")
    assert documents == [Document("x", "gout")]


def test_tsv_text_may_open_with_a_quotation_mark(read):
    documents = read("a.tsv", 'id\ttext\n1\t"Silent" gout\n2\t"a\tb"\n')
    assert [document.text for document in documents] == ['"Silent" gout', "a\tb"]


def test_a_cell_may_hold_a_full_text(read):
    text = "gout,\r\n" * 30_000
    assert read("a.csv", f'text\n"{text}"\n') == [Document("a-1", text)]


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-1", "@A1", " =A1", "\tx"])
@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_mentions_are_never_formulas(tmp_path, text, name, delimiter):
    entities = [Entity(0, len(text), text, text, 0.5)]
    plain = Document("2", 'a,"β"', [Entity(0, 5, "X", 'a,"β"')])
    write_documents([Document(text, text, entities), plain], tmp_path / name)
    with (tmp_path / name).open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file, delimiter=delimiter)) == [
            ["id", "start", "end", "label", "text", "score"],
            [f"'{text}", "0", str(len(text)), f"'{text}", f"'{text}", "0.5"],
            ["2", "0", "5", "X", 'a,"β"', ""],
        ]


@pytest.mark.parametrize("none", ["0", "0.0", "NA", ""])
def test_a_missing_pmid_is_no_id(read, notes, none):
    documents = read("a.csv", f"pubmed id,title\n{none},Gout\n{none},Flu\n7.0,Mumps\n")
    assert [document.id for document in documents] == ["a-1", "a-2", "7"]
    assert not notes


def test_repeated_ids_are_counted(read, notes):
    assert [d.id for d in read("a.csv", "id,text\n0,Gout\n0,Flu\n")] == ["0", "0"]
    assert notes == {"documents with the id of an earlier one": 1}


@pytest.mark.parametrize(
    "header",
    [
        "Title,Abstract Note",
        "title,abstractNote",
        "Title Primary,Abstract",
        "primary_title,notes_abstract",
        "ArticleTitle,AbstractText",
        "Item Title,Abstract",
    ],
)
def test_each_tool_names_the_title_its_own_way(read, header):
    (document,) = read("a.csv", f"Publication Title,{header}\nLung Cancer,Gout,It hurts.\n")
    assert document.text == "Gout It hurts."
    assert [passage.type for passage in document.passages] == ["title", "abstract"]


def test_an_abstract_beside_no_known_title_is_noted(read, notes):
    assert read("a.csv", "Titel,Abstract\nGicht,It hurts.\n")[0].text == "It hurts."
    assert "no title" in next(iter(notes))


@pytest.mark.parametrize("third", ['A tumour of 5"', "A tumour", 'A 5" tumour'])
def test_a_stray_quotation_mark_joins_no_rows_of_tsv(read, third):
    documents = read("a.tsv", f'id\ttext\n1\t"Silent gout\n2\tAsthma\n3\t{third}\n4\tflu\n')
    assert [d.text for d in documents] == ['"Silent gout', "Asthma", third, "flu"]


def test_a_quoted_cell_of_tsv_may_have_several_lines(read, notes):
    assert [d.text for d in read("a.tsv", 'id\ttext\n1\t"Gout\n\nhurts"\n')] == ["Gout\n\nhurts"]
    assert not notes


def test_quotes_that_may_have_joined_rows_of_csv_are_noted(read, notes):
    assert len(read("a.csv", 'id,text\n1,"Silent gout\n2,A tumour of 5"\n')) == 1
    assert "look like rows" in next(iter(notes))


def test_a_linked_table_of_mentions_is_not_read_as_documents(tmp_path):
    gout = Entity(0, 4, "Disease", "gout", concepts=[Concept("MESH:D006073", "Gout")])
    write_documents([Document("1", "gout", [gout])], tmp_path / "m.csv", concept_columns=True)
    with pytest.raises(OrthnerError, match="mention"):
        list(read_documents([tmp_path / "m.csv"]))
