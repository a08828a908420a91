from keras_orthner import Document, Entity, Passage
from keras_orthner.formats import write_documents
from tests.keras_orthner.formats.samples import spans


def test_relations_are_not_mentions(read, notes):
    (document,) = read(
        "a.txt",
        "7|t|Aspirin and gout\n7|a|None.\n7\t12\t16\tgout\tDisease\tD1\n"
        "7\tCID\tD2\tD1\n7\tAssociation\tp|SUB|A|9|T\tD1\tNovel\n7\tBind\t1000\t6611\tNo\n",
    )
    assert spans(document) == [(12, 16, "Disease")]
    assert notes["relations, events and attributes left out"] == 3


def test_a_composite_mention_is_one(read):
    text = "renal and liver cysts"
    (document,) = read(
        "a", f"8|t|{text}\n8\t0\t21\t{text}\tDisease\tD3|D4\trenal cysts|liver cysts"
    )
    assert spans(document) == [(0, 21, "Disease")]


def test_abstracts_may_be_empty_or_absent(read):
    documents = read(
        "a",
        "1|t|Gout | a review\n1|a|\n\n2|t|Asthma\n\n3|t|Cough\n3|a|Late fever.\n"
        "3\t11\t16\tfever\tDisease",
    )
    assert [d.text for d in documents] == ["Gout | a review", "Asthma", "Cough Late fever."]
    assert documents[2].entities == (Entity(11, 16, "Disease", "fever"),)
    assert documents[2].passages == (Passage(0, 5, "title"), Passage(6, 17, "abstract"))


def test_what_cannot_be_written_is_counted(tmp_path, notes):
    document = Document("a|b", "Pain\ngout", (Entity(5, 9, "Disease", "gout", 0.5),))
    path = tmp_path / "out.pubtator"
    write_documents([document], path, notes=notes)
    assert path.read_text() == "a_b|t|Pain gout\na_b|a|\na_b\t5\t9\tgout\tDisease\t-\n\n"
    assert notes == {
        "scores that the output format cannot hold": 1,
        "ids changed to fit PubTator": 1,
        "line breaks written as spaces": 1,
    }
