import gzip
import zipfile
from functools import partial

import pytest

from keras_orthner import OrthnerError
from keras_orthner.formats import read_documents
from tests.keras_orthner.formats.samples import one_document_files, tar_of, xlsx_of, zip_of

ARTICLE = one_document_files("gout")["jats"][1]
PACKERS = {"p.tar": partial(tar_of, mode="w"), "p.tar.gz": tar_of, "p.tgz": tar_of, "p.zip": zip_of}
every_kind = pytest.mark.parametrize("name", PACKERS)


@every_kind
def test_a_package_gives_its_article_and_no_supplement(read, notes, name):
    members = {
        "PMC1/figure.jpg": b"\xff\xd8\xff",
        "PMC1/table.csv": "gene,count\nTP53,1\n",
        "PMC1/model.xml": "<sbml/>",
        "PMC1/article.nxml": ARTICLE,
    }
    assert [document.text for document in read(name, PACKERS[name](members))] == ["gout"]
    assert list(notes.values()) == [3]


@every_kind
def test_an_archive_gives_what_a_folder_would(tmp_path, name):
    members = {
        "./notes/a.txt": "gout",
        "__MACOSX/notes/._a.txt": b"\0",
        "README.txt": "About",
        "inner.zip": zip_of({"c.txt": "mumps"}),
        "b.txt.gz": gzip.compress(b"flu"),
        "c.xlsx": xlsx_of([["text"], ["cough"]]),
        "../d.txt": "fever",
    }
    (tmp_path / name).write_bytes(PACKERS[name](members))
    assert [(d.id, d.text) for d in read_documents([tmp_path])] == [
        ("p/notes/a", "gout"),
        ("p/b", "flu"),
        ("p/c-1", "cough"),
        ("p/../d", "fever"),
    ]
    assert [file.name for file in tmp_path.iterdir()] == [name]


@every_kind
@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"x/a.jsonl": '{"text": "a"}\n{'}, r"/x/a\.jsonl:2: this is not JSON"),
        ({"a.pdf": "%PDF"}, "no file in this archive"),
        ({"a.txt": "gout", "a.ann": ""}, "Unpack it"),
    ],
)
def test_faults_name_their_place(read, name, members, message):
    with pytest.raises(OrthnerError, match=message):
        read(name, PACKERS[name](members))


@every_kind
def test_a_cut_archive_is_an_error(read, name):
    whole = PACKERS[name]({"a.txt": "gout", "b.txt": "flu"})
    for end in (514, 1024, 1100) if name == "p.tar" else (30, len(whole) // 2, -4):
        with pytest.raises(OrthnerError, match="cut short"):
            read(name, whole[:end])


def test_a_changed_byte_in_a_zip_is_an_error(read):
    with pytest.raises(OrthnerError, match="damaged"):
        read("p.zip", zip_of({"a.txt": "gout"}, zipfile.ZIP_STORED).replace(b"gout", b"goat"))


@pytest.mark.parametrize("name", ["p.tar.gz", "p.zip", "p.xlsx"])
def test_a_bomb_is_refused_by_its_stated_size(read, monkeypatch, name):
    monkeypatch.setattr("keras_orthner.formats.source.MAX_RECORD", 100_000)
    with pytest.raises(OrthnerError, match="over 200 times its size"):
        read(name, PACKERS.get(name, zip_of)({"a.txt": b" " * 1_000_000}))
