import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_orthner import Concept, Document, Entity, Linker, OrthnerError
from keras_orthner.linking.learnt import Learnt
from tests.linking import LABELS, ids, mentions
from tests.support import ROOT

STOMACH, HUMAN_BRCA1 = "MESH:D013274", "NCBIGene:672"
CASES = {
    "[Gastric cancer]D ([GC]D) is common. Surgery cures early [GC]D.": [STOMACH] * 3,
    "Gastric cancer (GC) is common. Surgery cures early [GC]D.": [STOMACH],
    "[Acute lung swooning]X ([ALS]X) and [Zorblax lung sloth]D ([ZLS]D)": [""] * 4,
    "[ALS]D": ["MESH:D000690"],
    "[Azorblax lorpitis sennu]D ([ALS]D) is new. [ALS]D": [""] * 3,
    "[Mice]S lacking [Brca1]G die as embryos.": ["NCBITaxon:10090", "NCBIGene:12189"],
    "Women with a variant in [BRCA1]G were screened.": [HUMAN_BRCA1],
    "[interferon-γ]G": ["NCBIGene:3458"],
    "[IFN-gamma]G": ["NCBIGene:3458"],
    "[IL-1β]G": ["NCBIGene:3553"],
    "[BRCA1/2]G": [f"{HUMAN_BRCA1} NCBIGene:675"],
    "[IL-4 and IL-13]G": ["NCBIGene:3565 NCBIGene:3596"],
    "[breast and ovarian cancer]D": ["MESH:D001943 MESH:D010051"],
    "[type 1 and type 2 diabetes]D": ["MESH:D003922 MESH:D003924"],
    "[head and neck cancer]D": ["MESH:D006258"],
    "[nasopharyngeal carcinoma]D": ["MESH:D000077274"],
    "[COVID-19]D": ["MESH:D000086382"],
    "[LEUKAEMIAS]D, [amyotropic lateral sclerosis]D": ["MESH:D007938", "MESH:D000690"],
    "[E. coli]S and [HeLa]L": ["NCBITaxon:562", "Cellosaurus:CVCL_0030"],
    "[rs334]V, [R175H]V": ["dbSNP:rs334", ""],
    "[zorblatinib]C [quuxitis]D [ZQX17]G [Foo barus]S [Xq-99]L [--]D [aspirin]X": [""] * 7,
}
DOCUMENTS = [mentions(markup) for markup in CASES]


@pytest.mark.parametrize(("markup", "expected"), CASES.items())
def test_ids(linker, markup, expected):
    assert ids(linker, markup) == expected


def test_a_list_is_not_taken_for_its_first_item(linker):
    [found] = ids(linker, "[hepatitis B and C]D")
    assert found.startswith("MESH:D006509 MESH:")


def test_only_the_concepts_change(linker):
    old = Entity(0, 7, "ChemicalEntity", "Aspirin", 0.5, concepts=[Concept("LAB:1")])
    document = Document("a", "Aspirin helps", [old, old._replace(label="Other")], meta={"year": 1})
    [linked] = linker.link([document])
    assert linked == document
    [(id, name, score)] = linked.entities[0].concepts
    assert (id, name) == ("MESH:D001241", "Aspirin")
    assert 0.9 < score <= 1
    assert linked.entities[1].concepts == ()
    assert pickle.loads(pickle.dumps(linked)).entities[0].concepts == linked.entities[0].concepts


def concepts(documents):
    return [[entity.concepts for entity in document.entities] for document in documents]


def test_a_result_depends_on_neither_its_batch_nor_other_threads(linker):
    fresh = Linker.load()
    with ThreadPoolExecutor(4) as pool:
        alone = [linked for [linked] in pool.map(lambda d: fresh.link([d]), DOCUMENTS)]
    assert concepts(alone) == concepts(Linker.load().link(DOCUMENTS))


def test_a_stream_is_lazy(linker):
    endless = (mentions("[gout]D", str(number)) for number in count())
    assert next(linker.stream(endless)).entities[0].concepts[0].name == "Gout"


WORDS = st.sampled_from(
    ["gout", "BRCA1", " and ", "/", "2", " (", ")", "GC", " ", "β", "İ", ", ", "s", "S. aureus"]
)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.lists(WORDS | st.text(max_size=3), min_size=1), st.integers(0, 7))))
def test_any_mention_is_answered(linker, pieces):
    text, entities, labels = "", [], list(LABELS.values())
    for words, label in pieces:
        if (name := "".join(words)) and label < len(labels):
            entities.append(Entity(len(text), len(text) + len(name), labels[label], name))
        text += name
    document = Document("1", text, entities)
    [linked] = linker.link([document])
    assert linked == document
    assert all(0.2 <= c.score <= 1 for entity in linked.entities for c in entity.concepts)


def test_a_higher_minimum_leaves_doubtful_ids_out(linker):
    markup = "[gout]D [amyotropic lateral sclerosis]D"
    assert all(ids(linker, markup))
    assert ids(Linker.load(min_score=0.95), markup) == ["MESH:D006073", ""]


def test_mistakes(linker):
    with pytest.raises(TypeError, match="list of Documents"):
        linker.link(DOCUMENTS[0])
    with pytest.raises(TypeError, match="not a str"):
        linker.link(["gout"])
    with pytest.raises(TypeError, match="list of files"):
        Linker.load(vocabularies="hp.obo")
    with pytest.raises(OrthnerError, match="from 0 to 1"):
        Linker.load(min_score=20)


def test_linking_is_imported_only_when_used_and_says_once_how_to_get_more(cache):
    program = """
import sys, keras_orthner.commands.main
assert not [name for name in sys.modules if "linking" in name]
from keras_orthner import Document, Entity, Linker
for _ in range(2):
    Linker.load().link([Document("1", "gout", [Entity(0, 4, "Disease", "gout")])])
assert "tensorflow" not in sys.modules
"""
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count(b"orthner vocabularies install") == 1
    assert not cache.exists()


def test_the_shipped_data_is_small():
    assert sum(file.stat().st_size for file in Learnt().folder.glob("*.*")) < 8_000_000
