from benchmarks.linking_peer import grounded
from keras_orthner import Concept, Document
from tests.linking import mentions


def test_a_peer_is_scored_on_its_own_ids_alone():
    plain = mentions("[Gastric cancer]D ([GC]D) and [gout]D")
    entities = [entity._replace(concepts=[Concept("GOLD:1")]) for entity in plain.entities]
    gold, ids = Document("1", plain.text, entities), {"Gastric cancer": "A:1", "GC": "A:2"}
    for spelt_out, short in ((False, "A:2"), (True, "A:1")):
        [linked] = grounded([gold], ids, spelt_out=spelt_out)
        assert [[c.id for c in e.concepts] for e in linked.entities] == [["A:1"], [short], []]
