import copy
import pickle

import pytest

from keras_orthner import Concept, Entity

GOUT = (Concept("MESH:D006073", "Gout", 0.9),)


def test_an_entity_with_concepts_is_still_a_tuple_of_five():
    entity = Entity(0, 4, "Disease", "gout", concepts=GOUT)
    assert entity == (0, 4, "Disease", "gout", None)
    assert list(entity._asdict()) == ["start", "end", "label", "text", "score"]
    with pytest.raises(AttributeError):
        entity.concepts = ()


def test_copies_keep_the_concepts():
    entity = Entity(0, 4, "Disease", "gout")._replace(concepts=GOUT)
    copies = (entity._replace(score=0.5), pickle.loads(pickle.dumps(entity)), copy.deepcopy(entity))
    assert [each.concepts for each in copies] == [GOUT] * 3
    assert entity._replace(concepts=()).concepts == ()
