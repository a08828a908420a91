"""BioC's annotations as mentions, whether their offsets count characters or UTF-8 bytes."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from keras_orthner.documents import Entity
from keras_orthner.formats.bioc_infons import Record, read_details
from keras_orthner.formats.building import (
    UNTYPED,
    checked_entity,
    nearly_spells,
    read_mentions,
    spells,
)
from keras_orthner.formats.source import Reading

_Spans = list[tuple[int, int]]
_MALFORMED = (KeyError, TypeError, AttributeError, OverflowError)


@dataclass(frozen=True)
class Piece:
    """A passage's or a sentence's text: the offset that the file gives it, and its real one."""

    offset: int
    start: int
    text: str

    @cached_property
    def _byte_offsets(self) -> array[int]:
        return array("q", accumulate(map(len, map(str.encode, self.text)), initial=0))

    def characters_in(self, size: int) -> int | None:
        """How many characters the first `size` bytes hold. None if no character ends there."""
        if self.text.isascii():
            return size if 0 <= size <= len(self.text) else None
        offsets = self._byte_offsets
        count = bisect_left(offsets, size)
        return count if count < len(offsets) and offsets[count] == size else None


class Annotation(NamedTuple):
    record: Record
    pieces: list[Piece]


_Unit = Callable[[Annotation], _Spans]


@contextmanager
def well_formed(reading: Reading, line: int, what: str, remedy: str) -> Iterator[None]:
    """Report a missing key or a wrong type as the file's fault."""
    try:
        yield
    except _MALFORMED as error:
        fault = f"no {error}" if isinstance(error, KeyError) else "a value of the wrong type"
        raise reading.error(line, f"this BioC {what} has {fault}", remedy) from None


def whole_number(value: Any) -> int:
    try:
        return int(value)
    except ValueError:
        raise TypeError from None


def to_entities(
    reading: Reading, line: int, text: str, annotations: list[Annotation]
) -> tuple[Entity, ...]:
    mentions = [item for item in annotations if not _is_left_out(reading, item)]
    units: list[_Unit] = [_in_characters, _in_bytes]
    if not text.isascii():  # files count in either; try first the one that fits more mentions
        units.sort(key=lambda unit: -sum(_fits_if_whole(text, unit, item) for item in mentions))

    def to_entity(mention: Annotation) -> Entity:
        own_line = mention.record.get("line", line) if isinstance(mention.record, dict) else line
        remedy = "Give it infons, and locations with an offset and a length"
        with well_formed(reading, own_line, "annotation", remedy):
            return _entity(reading, own_line, text, mention, units)

    return read_mentions(reading, mentions, to_entity)


def _is_left_out(reading: Reading, annotation: Annotation) -> bool:
    with suppress(*_MALFORMED):  # reported when it is read
        if (annotation.record.get("infons") or {}).get("CompositeRole") == "IndividualMention":
            reading.notes["parts of composite mentions left out"] += 1
            return True
        if not annotation.record["locations"] or not annotation.pieces:
            reading.notes["annotations with no location left out"] += 1
            return True
    return False


def _fits_if_whole(text: str, unit: _Unit, annotation: Annotation) -> bool:
    with suppress(*_MALFORMED):
        return _fits(text, unit(annotation), annotation.record.get("text"), spells)
    return False


def _entity(
    reading: Reading, line: int, text: str, annotation: Annotation, units: list[_Unit]
) -> Entity:
    infons = annotation.record.get("infons") or {}
    quoted = annotation.record.get("text") or None
    matches = (
        (spans, test)
        for test in (spells, _folded, nearly_spells)
        for unit in units
        if _fits(text, spans := unit(annotation), quoted, test)
    )
    spans, test = next(matches, None) or (_in_characters(annotation), spells)
    if test is _folded:
        reading.notes["mentions folded to ASCII, read in the document's spelling"] += 1
        quoted = None
    if not infons.get("type"):
        reading.notes[f'annotations with no "type", labelled {UNTYPED}'] += 1
    label = str(infons.get("type") or UNTYPED)
    score, concepts = read_details(reading, infons, label)
    return checked_entity(reading, line, text, spans, label, quoted, score, concepts)


def _locations(annotation: Annotation) -> list[tuple[Piece, int, int]]:
    """Each location's piece, and its start and end from the beginning of that piece."""
    found = []
    for location in annotation.record["locations"]:
        offset = whole_number(location["offset"])
        after = bisect_right(annotation.pieces, offset, key=lambda piece: piece.offset)
        piece = annotation.pieces[max(after - 1, 0)]
        start = offset - piece.offset
        found.append((piece, start, start + whole_number(location["length"])))
    return found


def _in_characters(annotation: Annotation) -> _Spans:
    return [
        (piece.start + start, piece.start + end) for piece, start, end in _locations(annotation)
    ]


def _in_bytes(annotation: Annotation) -> _Spans:
    """Empty where an edge lies outside its passage or inside a character."""
    spans = []
    for piece, start, end in _locations(annotation):
        first, last = piece.characters_in(start), piece.characters_in(end)
        if first is None or last is None:
            return []
        spans.append((piece.start + first, piece.start + last))
    return spans


def _fits(
    text: str, spans: _Spans, quoted: str | None, test: Callable[[str, _Spans, str], bool]
) -> bool:
    if not spans or not all(0 <= start < end <= len(text) for start, end in spans):
        return False
    return not quoted or test(text, spans, quoted)


def _folded(text: str, spans: _Spans, quoted: str) -> bool:
    """Whether `quoted` is the text with an ASCII character for each one that is not ASCII."""
    found = " ".join(text[start:end] for start, end in spans)
    return len(found) == len(quoted) and all(
        ours == theirs or (theirs.isascii() and not ours.isascii())
        for ours, theirs in zip(found, quoted, strict=True)
    )
