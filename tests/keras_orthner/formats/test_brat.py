import pytest

from keras_orthner import Document, Entity, OrthnerError
from keras_orthner.formats import read_documents, write_documents
from tests.keras_orthner.formats.samples import spans


@pytest.fixture
def standoff(tmp_path, read):
    def standoff(text, annotations, name="a.ann"):
        (tmp_path / name).write_bytes(annotations.encode())
        (document,) = read("a.txt", text, annotated=True)
        return document

    return standoff


@pytest.mark.parametrize("offsets", ["13 19", "12 18"], ids=["as saved", "before conversion"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_crlf_counts_as_two(standoff, offsets, mark):
    text = "Fever.\r\nThen asthma.\r\n"
    document = standoff(mark + text, f"{mark}T1\tDisease {offsets}\tasthma\r\n")
    assert (document.text, spans(document)) == (text, [(13, 19, "Disease")])


def test_a_discontinuous_mention_is_its_covering_span(standoff, notes):
    document = standoff("lung and skin cancer", "T1\tDisease 0 4;14 20\tlung cancer")
    assert document.entities == (Entity(0, 20, "Disease", "lung and skin cancer"),)
    assert notes == {"discontinuous mentions read as the span that covers them": 1}


@pytest.mark.parametrize("name", ["a.ann", "a.ANN", "a.a1"])
def test_only_t_lines_are_mentions(standoff, tmp_path, name):
    lines = "T1\tDisease 0 4\tgout\nR1\tSame Arg1:T1 Arg2:T1\nA1\tNegated T1\n"
    document = standoff("gout", lines + "N1\tReference T1 db:1\tgout\n#1\tNote T1\tok\n", name)
    assert spans(document) == [(0, 4, "Disease")]
    assert list(read_documents([tmp_path])) == [document]
    assert list(read_documents([tmp_path / name, tmp_path / "a.txt"])) == [document]


def test_an_empty_file_is_a_document_without_mentions(standoff):
    assert standoff("gout", "") == Document("a", "gout")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T1\tDisease 0 3\tgout", "'gou', not 'gout'"),
        ("T1\tDisease 0 1;2 4\tg xx", "'g ut', not 'g xx'"),
        ("T1\tDisease 0\tgout", "not a standoff annotation"),
    ],
)
def test_a_wrong_line_is_reported(standoff, line, message):
    with pytest.raises(OrthnerError, match=rf"a\.ann:2: .*{message}"):
        standoff("gout", "\n" + line)


def test_annotations_need_their_text(read):
    with pytest.raises(OrthnerError, match=r"a\.txt, is missing"):
        read("a.ann", "")


def test_any_id_stays_inside_the_folder_and_overwrites_nothing(tmp_path):
    documents = [Document(id, str(n)) for n, id in enumerate(["../x", "a", "a", "", "é" * 300])]
    write_documents(documents, tmp_path / "out", format="brat")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(d.text for d in read_documents([tmp_path / "out"])) == list("01234")


def test_repeated_ids_are_numbered(tmp_path):
    documents = [Document(id, "gout") for id in ["a", "a-3", "a", "a", "a"]]
    write_documents(documents, tmp_path / "out", format="brat")
    names = sorted(path.stem for path in (tmp_path / "out").glob("*.txt"))
    assert names == ["a", "a-2", "a-3", "a-4", "a-5"]
