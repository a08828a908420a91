"""A biomedical named-entity tagger for machines without a GPU."""

from keras_orthner.documents import Concept, Document, Entity, Passage
from keras_orthner.errors import OrthnerError
from keras_orthner.tagger import Tagger

__all__ = ["Concept", "Document", "Entity", "OrthnerError", "Passage", "Tagger"]
__version__ = "0.1.0"
