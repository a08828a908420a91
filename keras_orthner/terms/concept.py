"""Marks the ids that a term list gave."""

from __future__ import annotations

from keras_orthner.documents import Concept


class ListedConcept(Concept):
    """A term's own id, which the linker leaves as it is."""

    __slots__ = ()
