import gzip
import lzma
import pickle

import pytest

from keras_orthner import OrthnerError
from keras_orthner.formats import read_documents
from keras_orthner.formats.source import ReadOptions
from tests.keras_orthner.formats.samples import one_document_files, zip_of

WORD = "β-thalassaemia"
FILES = one_document_files(WORD)
SAVED = {
    "clean": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: (f"\n{text}\n\n" if "\n" in text else text).encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("format", FILES)
def test_the_content_alone_gives_the_format_however_it_was_saved(read, format, saved):
    (document,) = read("unnamed", SAVED[saved](FILES[format][1]))
    assert document.text == WORD


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_never_guessed(read, format, encoding):
    name, content = one_document_files("Ménière")[format]
    with pytest.raises(OrthnerError, match=rf"{name}.*--encoding"):
        read(name, content.encode(encoding))
    assert read(name, content.encode(encoding), encoding=encoding)[0].text == "Ménière"


def test_a_bad_byte_is_located_far_into_a_file(read):
    with pytest.raises(OrthnerError, match=r"a\.txt:20001: .*--encoding"):
        read("a.txt", b"gout hurts\n" * 20_000 + b"M\xe9ni\xe8re\n")


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("kept", [0, 1, 20, -4])
def test_a_cut_gzip_is_an_error(read, format, kept):
    name, content = FILES[format]
    with pytest.raises(OrthnerError, match="cut short") as caught:
        read(name + ".gz", gzip.compress(content.encode())[:kept])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \t\n",
        "Fever.\r\nThen asthma.\r\n",
        "They had hepatitis B\n",
        "Loss of B-cells",
        "Lack of vitamin E\nBlood group O\n",
        "Title, abstract and keywords were searched.\n",
        "<5 mg eased gout",
        "[Gout in men].",
        "{gout}",
        '["Silent" gout].',
        "PT 12 s\nTI weighted images\nER visit\n",
        "Name:\tA\nAge:\t70\nPlan:\trest\n",
        "<b>Gout</b> hurts.",
    ],
)
def test_prose_is_one_untouched_document(read, text):
    assert [(d.id, d.text) for d in read("a.txt", text)] == [("a", text)]


def test_lines_are_documents_on_request(read):
    documents = read("a.txt", "gout\r\n \nfever\u2028cough", format="lines")
    assert [(d.id, d.text) for d in documents] == [("a-1", "gout"), ("a-3", "fever\u2028cough")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", "%PDF-1.7", "a PDF"),
        ("a.xlsx", "PK\x03\x04", "office file"),
        ("a.txt", "gout".encode("utf-16-le"), "--encoding utf-16"),
        ("a.xml", "<TEI>gout</TEI>", "<TEI> is not the root"),
        ("a.txt", "<xml><records><record>gout</record></records></xml>", "<xml> is not the root"),
        ("a.txt", "% Encoding: UTF-8\n\n@Article{roe,\n  title = {Gout}\n}", "this is BibTeX"),
        ("a.txt", "<1>\nUI  - 7\nTI  - Gout\n", "Ovid"),
        ("a.txt", "Record #1 of 2\r\nID: CN-1\r\nTI: Gout\r\n", "Cochrane"),
        ("a.txt", "Scopus\nEXPORT DATE: 1 May 2020\n\nRoe A.\n", "Scopus"),
        ("a.txt", "1. J Gout. 2020;1:1.\n\nGout.\n\nPMID: 7\n", "PubMed's abstract text"),
        ("a.txt", "1\tGout" + "\t_" * 8 + "\n2\thurts" + "\t_" * 8, "CoNLL-U"),
        ("a.txt", ">p53\n" + "MEEPQSDPSV" * 6, "FASTA"),
        ("a.txt", "\\documentclass{article}", "LaTeX"),
        ("a.txt", "1\tGout hurts.\n2\tFlu.\n3\tAsthma.\n", "this is a table"),
        ("a.tar.xz", lzma.compress(b"gout"), "xz"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0", "a picture"),
        ("a.docx", zip_of({"[Content_Types].xml": "", "word/document.xml": ""}), "a Word document"),
        ("a.bin", b"\x01\0\0\0\0\0gout", "as binary files do"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_is_not_text_is_refused(read, name, content, message):
    with pytest.raises(OrthnerError, match=message):
        read(name, content)


@pytest.mark.parametrize("format", ["text", "csv", "pubmed-xml", "medline", "jats", "jsonl"])
def test_input_without_annotations_is_refused_as_gold(read, format):
    with pytest.raises(OrthnerError, match="annotations"):
        read(*FILES[format], annotated=True)


def test_a_folder_gives_its_files_in_order_without_litter(tmp_path, notes):
    names = ["b.txt", "a.TXT", "z/a.txt", ".DS_Store", "._a.txt", "__MACOSX/a.txt", ".git/a.txt"]
    for name in [*names, "README.txt", "figure.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("gout")
    (tmp_path / "z" / "up").symlink_to(tmp_path)
    assert [d.id for d in read_documents([tmp_path], notes=notes)] == ["a", "b", "z/a"]
    assert list(notes.values()) == [2]


def test_ids_are_unique_across_files_of_one_name(tmp_path):
    paths = [tmp_path / name for name in ("x/train.tsv", "y/train.tsv", "y/train.conll")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("gout\tB-Disease\n\nfever\tB-Disease\n")
    ids = [document.id for document in read_documents([*paths, paths[0]])]
    assert len(ids) == len(set(ids)) == 6


def test_paths_are_checked_before_anything_is_read(tmp_path):
    with pytest.raises(OrthnerError, match="absent: there is no such file"):
        read_documents([tmp_path / "absent"])
    with pytest.raises(OrthnerError, match="no file in this folder"):
        read_documents([tmp_path])


@pytest.mark.parametrize(
    "format",
    ["jsonl", "pubtator", "conll", "medline", "csv", "pubmed-xml", "json", "ris", "webanno"],
)
def test_readers_stream(tmp_path, format):
    name, content = FILES[format]
    if format == "pubmed-xml":
        content = content.replace("</PubmedArticleSet>", "")
    (tmp_path / name).write_bytes((content + "\n").encode() * 10_000 + b"\xff")
    documents = read_documents([tmp_path / name])
    assert next(documents).text == WORD
    with pytest.raises(OrthnerError):
        list(documents)


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [
        ("a.txt", "", "gout\n"),
        ("a.jsonl", '{"text": "', "gout "),
        ("a.json", '[{"text": "', "gout "),
        ("a.ris", "TY  - JOUR\nAB  - ", "gout\n"),
    ],
)
def test_an_endless_record_is_refused_before_its_end(read, monkeypatch, name, start, repeated):
    for module in ("source", "json_values", "references"):
        monkeypatch.setattr(f"keras_orthner.formats.{module}.MAX_RECORD", 100_000)
    options = ReadOptions(longest_text=100_000)
    monkeypatch.setattr("keras_orthner.formats.reading.ReadOptions", lambda *_, **__: options)
    with pytest.raises(OrthnerError, match="over the limit"):  # the bad byte is never reached
        read(name + ".gz", gzip.compress((start + repeated * 100_000).encode() + b"\xff"))
