"""Short ways to write mentions for the linker, and to keep it away from the user's cache."""

import re

from keras_orthner import Document, Entity

LABELS = {"D": "Disease", "G": "Gene", "C": "Chemical", "S": "Species", "L": "CellLine"}
LABELS |= {"V": "Variant", "X": "Reagent"}


def isolate(patch, folder):
    for variable in ("HOME", "XDG_CACHE_HOME"):
        patch.setenv(variable, str(folder))
    patch.delenv("ORTHNER_VOCABULARIES", raising=False)


def mentions(markup, id="1"):
    """The document of such as `[Aspirin]C eased [gout]D.`"""
    text, entities = "", []
    for number, piece in enumerate(re.split(r"\[(.*?\]\w)", markup)):
        if number % 2:
            piece, label = piece[:-2], LABELS[piece[-1]]
            entities.append(Entity(len(text), len(text) + len(piece), label, piece))
        text += piece
    return Document(id, text, entities)


def ids(linker, markup):
    """Each mention's ids, with spaces between them."""
    [document] = linker.link([mentions(markup)])
    return [" ".join(concept.id for concept in entity.concepts) for entity in document.entities]
