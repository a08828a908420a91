"""What the writers share: counting what a format cannot hold."""

from __future__ import annotations

import re

from keras_orthner.documents import Document
from keras_orthner.formats.building import CONCEPTS
from keras_orthner.formats.source import Notes

# Everything that some program takes for the end of a line.
LINE_BREAKS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
LINE_BREAK = re.compile(f"[{LINE_BREAKS}]")
FIELD_BREAK = re.compile(f"[\t{LINE_BREAKS}]")


def count_lost(document: Document, notes: Notes, *parts: str) -> None:
    """Count those of "scores", "concepts", "passages", "tokens" and "meta" that it has."""
    for part in parts:
        if part == "scores":
            if scored := sum(entity.score is not None for entity in document.entities):
                notes["scores that the output format cannot hold"] += scored
        elif part == "concepts":
            if linked := sum(len(entity.concepts) for entity in document.entities):
                notes[CONCEPTS] += linked
        elif getattr(document, part):
            name = "metadata" if part == "meta" else part
            notes[f"documents whose {name} the output format cannot hold"] += 1


def count_lost_details(document: Document, notes: Notes, *, keeps_names: bool) -> None:
    """Count what a format that holds concepts' ids leaves out of them."""
    for entity in document.entities:
        for concept in entity.concepts:
            if concept.score is not None:
                notes["concepts' scores that the output format cannot hold"] += 1
            if concept.name and not keeps_names:
                notes["concepts' names that the output format cannot hold"] += 1


def one_word(label: str, notes: Notes) -> str:
    """The label for a format that separates its fields with white space."""
    word = re.sub(r"\s", "_", label)
    if word != label:
        notes["labels whose spaces were written as underscores"] += 1
    return word
