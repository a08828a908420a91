import pytest

from keras_orthner import Document, Entity, Passage
from keras_orthner.formats import write_documents
from tests.keras_orthner.formats.samples import spans


def words(document):
    return [document.text[start:end] for start, end in document.tokens]


def test_markers_start_documents(read):
    documents = read(
        "a.txt",
        "-DOCSTART- -X- O O\nGout NN B-NP B-Disease\n\n-DOCSTART- -X- O O\n\n"
        "Fever NN B-NP B-Disease\n\nrose VB B-VP O\n",
    )
    assert [(d.text, spans(d)) for d in documents] == [
        ("Gout", [(0, 4, "Disease")]),
        ("Fever rose", [(0, 5, "Disease")]),
    ]
    assert documents[1].passages == (Passage(0, 5, "sentence"), Passage(6, 10, "sentence"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_without_markers_each_sentence_is_a_document(read, newline):
    content = "gout\tB-Disease\n \t\n\n\nfever\tB-Disease".replace("\n", newline)
    assert [(d.id, d.text) for d in read("a.tsv", content)] == [("a-1", "gout"), ("a-2", "fever")]


def test_tokens_may_hold_spaces(read):
    (document,) = read("a.tsv", "vitamin D\tB-Chemical\n \tO\n5\u00a0mg\tO\n")
    assert words(document) == ["vitamin D", "5\u00a0mg"]
    assert spans(document) == [(0, 9, "Chemical")]


@pytest.mark.parametrize(
    "content",
    [
        '#\tO\ngout\tB-X\n,\tO\n"\tO\n',
        'text\tlabel\n#\tO\ngout\tB-X\n,\tO\n"\tO\n',
        '# sent_id = 1\n1\t#\tO\n2\tgout\tB-X\n3\t,\tO\n4\t"\tO\n',
        '#  O \ngout  B-X \n, O\n" O\n',
        '#\tO\t\ngout\tB-X\t\n","\tO\t\n""""\tO\t\n',
    ],
    ids=["clean", "headings", "numbered", "spaces", "spreadsheet"],
)
def test_layouts(read, content):
    (document,) = read("a.tsv", content)
    assert (words(document), spans(document)) == (["#", "gout", ",", '"'], [(2, 6, "X")])


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("I-X I-X B-X O", [(0, 2, "X"), (2, 3, "X")]),
        ("B-X E-X B-X E-X", [(0, 2, "X"), (2, 4, "X")]),
        ("S-X S-X I-X", [(0, 1, "X"), (1, 2, "X"), (2, 3, "X")]),
        ("U-X B-X L-X", [(0, 1, "X"), (1, 3, "X")]),
        ("B-X I-cell-type", [(0, 1, "X"), (1, 2, "cell-type")]),
        ("O B I O B", [(1, 3, "Entity"), (4, 5, "Entity")]),
    ],
)
def test_tag_schemes(read, tags, expected):
    (document,) = read("a", "".join(f"w {tag}\n" for tag in tags.split()))
    assert spans(document) == [(2 * first, 2 * last - 1, label) for first, last, label in expected]


@pytest.mark.parametrize("order", [1, -1])
def test_raw_text_is_cut_at_mentions_and_the_longest_overlap_kept(tmp_path, notes, order):
    text = "St. Louis flu. Antiinsulin"
    edges = [(0, 13, "Rare disease"), (4, 9, "Place"), (19, 26, "Chemical")][::order]
    document = Document("1", text, [Entity(*edge, text[edge[0] : edge[1]]) for edge in edges])
    write_documents([document], tmp_path / "a.conll", notes=notes)
    assert (tmp_path / "a.conll").read_text() == (
        "-DOCSTART-\tO\n\nSt\tB-Rare_disease\n.\tI-Rare_disease\nLouis\tI-Rare_disease\n"
        "flu\tI-Rare_disease\n.\tO\n\nAnti\tO\ninsulin\tB-Chemical\n\n"
    )
    assert notes["overlapping mentions left out"] == 1


def test_given_tokens_are_kept_whole(tmp_path, notes):
    document = Document("1", "gout-like", [Entity(0, 4, "X", "gout")], tokens=[(0, 9)])
    write_documents([document], tmp_path / "a.conll", notes=notes)
    assert (tmp_path / "a.conll").read_text() == "gout-like\tB-X\n\n"
    assert notes["mentions moved to the edges of their tokens"] == 1
