"""The publishers are a server on loopback, with small files in their formats."""

import gzip
import io
import tarfile
import threading
from datetime import date
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from keras_orthner import Linker, OrthnerError
from keras_orthner.formats.source import Notes, ReadOptions, Source, open_source
from keras_orthner.linking.obo import read_terms
from keras_orthner.linking.publishers import mesh, ncbi
from keras_orthner.linking.tables import Row, write_vocabulary
from tests.linking import ids

YEAR = date.today().year - 1  # the last that is tried
ORGANISMS = {
    "Homo_sapiens": 9606,
    "Mus_musculus": 10090,
    "Rattus_norvegicus": 10116,
    "Danio_rerio": 7955,
    "Drosophila_melanogaster": 7227,
    "Saccharomyces_cerevisiae": 559292,
}
GENE_HEADER = "#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\ttype_of_gene\tOther_designations\n"
MONDO = """data-version: releases/2030-01-01

[Term]
id: MONDO:1
name: wobbling knee
xref: MESH:D900001 {source="A:1", source="MONDO:equivalentTo"}

[Term]
id: MONDO:2
name: familial glorp
xref: MESH:D900001 {source="MONDO:relatedTo"}
xref: OMIM:900002 {source="MONDO:equivalentTo"}
"""
CELLOSAURUS = "data-version: 99.0\n! a note\n\n[Term]\nid: CVCL_ZZ01\nname:ZQ #7\n"


def record(tag, id, name, inner, attributes=""):
    own = "Descriptor" if tag == "DescriptorRecord" else tag
    return (
        f"<{tag} {attributes}><{own}UI>{id}</{own}UI><{own}Name><String>{name}</String></{own}Name>"
        f'{inner}<ConceptList><Concept PreferredConceptYN="N"><TermList><Term><String>{name} forte'
        f"</String></Term></TermList></Concept></ConceptList></{tag}>"
    )


def descriptor(id, name, tree):
    trees = f"<TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList>"
    return record("DescriptorRecord", id, name, trees)


def supplement(id, name, heading, kind):
    mapped = f"<DescriptorReferredTo><DescriptorUI>*{heading}</DescriptorUI></DescriptorReferredTo>"
    mapped = (
        f"<HeadingMappedToList><HeadingMappedTo>{mapped}</HeadingMappedTo></HeadingMappedToList>"
    )
    return record("SupplementalRecord", id, name, mapped, f'SCRClass="{kind}"')


def archive(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def publish(folder):
    descriptors = descriptor("D900001", "Zorblosis", "C01") + descriptor("D900003", "Quuxol", "D02")
    supplements = supplement("C900004", "Blip syndrome", "D900001", 3)
    supplements += supplement("C900005", "blipamide", "D900003", 1)
    texts = {
        f"desc{YEAR}.gz": f'<!DOCTYPE Set SYSTEM "absent.dtd"><Set>{descriptors}</Set>',
        f"supp{YEAR}.gz": f"<Set>{supplements}</Set>",
        "mondo.obo": MONDO,
        "cellosaurus.obo": CELLOSAURUS,
    }
    for organism, taxon in ORGANISMS.items():
        symbol = "ZQX1" if taxon == 9606 else "Zqx1"
        row = f"{taxon}\t9{taxon}\t{symbol}\tQQ9|QQ10\t-\tprotein-coding\t-\n"
        texts[f"{organism}.gene_info.gz"] = GENE_HEADER + row
    for name, text in texts.items():
        pack = gzip.compress if name.endswith(".gz") else bytes
        (folder / name).write_bytes(pack(text.encode()))
    taxonomy = {
        "names.dmp": b"77\t|\tzorb\t|\t\t|\tcommon name\t|\n"
        b"77\t|\tZorbus major\t|\t\t|\tscientific name\t|\n",
        "nodes.dmp": b"77\t|\t1\t|\tspecies\t|\tnew\t|\n",
    }
    (folder / "taxdump.tar.gz").write_bytes(archive(taxonomy))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    folder = tmp_path / "site/vocabularies"
    folder.mkdir(parents=True)
    publish(folder)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder.parent)) as server:
        monkeypatch.setenv("ORTHNER_MIRROR", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder
        server.shutdown()


def test_installing_everything(orthner):
    assert orthner("vocabularies").out.count("not installed") == 5
    assert orthner("vocabularies", "install").err.count(f"desc{YEAR}.gz") == 1
    listed = orthner("vocabularies").out
    assert "not installed" not in listed
    assert f"MeSH {YEAR} (free" in listed
    assert "Mondo releases/2030-01-01 (CC BY 4.0)" in listed
    expected = {
        "[zorblosis forte]D [wobbling knees]D": ["MESH:D900001"] * 2,
        "[familial glorp]D [blip syndrome]D": ["OMIM:900002", "MESH:C900004"],
        "[quuxol]C [blipamide]C [zorblosis]C": ["MESH:D900003", "MESH:C900005", ""],
        "Patients with [ZQX1]G": ["NCBIGene:99606"],
        "Rats, and more rats, with [Zqx1]G": ["NCBIGene:910116"],
        "[zorbs]S [ZQ #7]L": ["NCBITaxon:77", "Cellosaurus:CVCL_ZZ01"],
    }
    linker = Linker.load()
    assert {markup: ids(linker, markup) for markup in expected} == expected


def test_a_failure_leaves_the_old_index_working_and_a_success_replaces_it(orthner, site, cache):
    def files():
        return sorted(path for path in cache.rglob("*") if path.is_file())

    orthner("vocabularies", "install", "cell_line")
    before, published = files(), site / "cellosaurus.obo"
    for content, cause in (
        (b"Down for maintenance", "none of the expected records"),
        (gzip.compress(CELLOSAURUS.encode())[:-9], "cut short"),
        (None, "the server has no such file"),
    ):
        published.write_bytes(content) if content else published.unlink()
        assert cause in orthner("vocabularies", "install", "cell_line", status=2).err
        assert files() == before
    assert ids(Linker.load(), "[ZQ #7]L") == ["Cellosaurus:CVCL_ZZ01"]

    published.write_text(CELLOSAURUS.replace("ZZ01", "ZZ02").replace("99.0", "100.0"))
    orthner("vocabularies", "install", "cell_line")
    assert "Cellosaurus 100.0" in orthner("vocabularies").out
    assert ids(Linker.load(), "[ZQ #7]L") == ["Cellosaurus:CVCL_ZZ02"]
    assert len(files()) == len(before)


def test_an_unknown_vocabulary(orthner):
    assert "Choose from disease" in orthner("vocabularies", "install", "genes", status=2).err


def test_a_named_folder_is_indexed_once_and_again_when_it_changes(monkeypatch, cache):
    monkeypatch.setenv("ORTHNER_VOCABULARIES", "tables")
    with pytest.raises(OrthnerError, match="there is no vocabulary here"):
        Linker.load()
    for id in ("Cellosaurus:CVCL_ZZ01", "Cellosaurus:CVCL_ZZ02"):
        write_vocabulary(Path("tables/cell_line.tsv.gz"), "cell_line", [Row(id, "ZQ", "preferred")])
        assert ids(Linker.load(), "[ZQ]L") == [id]
        built = {path: path.stat().st_mtime_ns for path in cache.rglob("*.npy")}
        Linker.load()
        assert built == {path: path.stat().st_mtime_ns for path in cache.rglob("*.npy")}
    for path in built:
        path.write_bytes(b"")
    with pytest.raises(OrthnerError, match="this index is damaged"):
        Linker.load()


def test_a_learnt_id_follows_its_name_to_a_new_record(monkeypatch):
    assert ids(Linker.load(), "[carmofur]C")[0].startswith("MESH:C")
    monkeypatch.setenv("ORTHNER_VOCABULARIES", ".")
    rows = [Row("MESH:D900009", "Carmofur", "preferred")]
    write_vocabulary(Path("chemical.tsv.gz"), "chemical", rows)
    assert ids(Linker.load(), "[carmofur]C") == ["MESH:D900009"]


def test_the_publishers_own_files(shared, tmp_path):
    folder = shared / "vocabularies/publishers"
    dumps = {name: (folder / name).read_bytes() for name in ("nodes.dmp", "names.dmp")}
    (tmp_path / "taxdump.tar.gz").write_bytes(archive(dumps))

    def read(path, reader, *arguments, **options):
        source = Source(folder / path, Path(path), "")
        with open_source(source, ReadOptions(), Notes()) as reading:
            return list(reader(reading, *arguments, **options))

    aspirin = read("desc2026.excerpt.xml", mesh.descriptor_rows, ("D",))
    assert aspirin[0] == Row("MESH:D001241", "Aspirin", "preferred")
    assert Row("MESH:D001241", "Acetylsalicylic Acid", "synonym") in aspirin
    mapped = read("supp2016.excerpt.xml", mesh.supplement_rows, {"MESH:D001286"}, diseases=False)
    assert mapped[0] == Row("MESH:C025735", "Aeron", "preferred")
    genes = read("Mus_musculus.excerpt.gene_info", ncbi.gene_rows, 10090)
    assert Row("NCBIGene:11287", "A1m", "alias", "NCBITaxon:10090") in genes
    taxa = read(tmp_path / "taxdump.tar.gz", ncbi.taxon_rows)
    assert Row("NCBITaxon:9606", "human", "common", "species") in taxa
    assert read("mondo.excerpt.obo", read_terms)[-1].equivalents[-1] == "OMIM:154500"
    assert read("cellosaurus.excerpt.obo", read_terms)[-1].name == "03-01 iPS #3"
    assert len(read("doid.excerpt.obo", read_terms)) == 185
