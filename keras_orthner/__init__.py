"""A biomedical named-entity tagger for machines without a GPU."""

from typing import TYPE_CHECKING

from keras_orthner.documents import Concept, Document, Entity, Passage
from keras_orthner.errors import OrthnerError
from keras_orthner.tagger import Tagger

if TYPE_CHECKING:
    from keras_orthner.linking.linker import Linker

__all__ = ["Concept", "Document", "Entity", "Linker", "OrthnerError", "Passage", "Tagger"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Linking is imported when it is asked for, so tagging alone never pays for it."""
    if name == "Linker":
        from keras_orthner.linking.linker import Linker

        return Linker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
