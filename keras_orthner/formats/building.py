"""What the readers share: passages joined into a text, and mentions checked against it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from keras_orthner.documents import Concept, Document, Entity, Passage
from keras_orthner.errors import FileError
from keras_orthner.formats.source import Reading

UNTYPED = "Entity"
RELATIONS = "relations, events and attributes left out"
CONCEPTS = "concept identifiers left out"

_Item = TypeVar("_Item")


def join_passages(
    id: str, parts: Iterable[tuple[str, str]], meta: Mapping[str, Any], separator: str = " "
) -> Document:
    """Join (type, text) parts, leaving out the empty ones. A space gives PubTator's offsets."""
    texts: list[str] = []
    passages: list[Passage] = []
    start = 0
    for kind, text in parts:
        if text:
            texts.append(text)
            passages.append(Passage(start, start + len(text), kind))
            start += len(text) + len(separator)
    return Document(id, separator.join(texts), passages=tuple(passages), meta=meta)


def citation_meta(date: str, doi: str) -> dict[str, object]:
    """The year, as a number, and the DOI, where they are known."""
    meta: dict[str, object] = {}
    if year := re.search(r"\d{4}", date):
        meta["year"] = int(year[0])
    if doi:
        meta["doi"] = doi
    return meta


def spells(text: str, fragments: Sequence[tuple[int, int]], quoted: str) -> bool:
    """Whether `quoted` is the text at the fragments, white space aside."""
    if len(fragments) > 1:  # tools differ in what they put between fragments
        rest = quoted
        for start, end in fragments:
            _, found, rest = " ".join(rest.split()).partition(
                " ".join(text[start:end].split()) or " "
            )
            if not found:
                return False
        return True
    start, end = fragments[0]
    return text[start:end] == quoted or text[start:end].split() == quoted.split()


def read_mentions(
    reading: Reading, items: Iterable[_Item], to_entity: Callable[[_Item], Entity]
) -> tuple[Entity, ...]:
    """A document's mentions, as the options want them. `to_entity` raises for a bad one."""
    if reading.options.ignore_mentions:
        return ()
    entities = []
    for item in items:
        try:
            entities.append(to_entity(item))
        except FileError as error:
            if not reading.options.skip_bad_mentions:
                remedy = f"{error.remedy}; --skip-bad-mentions leaves such mentions out"
                raise FileError(error.path, error.line, error.cause, remedy) from None
            reading.notes["bad mentions left out"] += 1
    return tuple(entities)


def checked_entity(
    reading: Reading,
    line: int | None,
    text: str,
    fragments: Sequence[tuple[int, int]],
    label: str,
    quoted: str | None = None,
    score: float | None = None,
    concepts: Iterable[Concept] = (),
) -> Entity:
    """The mention that covers the fragments. `quoted` is what the file says that they spell."""
    for start, end in fragments:
        if not 0 <= start < end <= len(text):
            raise reading.error(
                line,
                f"the mention {start}-{end} is no span of the text's {len(text)} characters",
                "Count offsets in Unicode code points from 0, with the end exclusive",
            )
    start, end = min(fragments)[0], max(end for _, end in fragments)
    if quoted is not None and not spells(text, fragments, quoted):
        found = " ".join(text[first:last] for first, last in fragments)
        raise reading.error(
            line,
            f"the text at {start}-{end} is {brief(found)}, not {brief(quoted)}",
            "Correct the offsets, or restore the text that was annotated",
        )
    if not label.strip():
        raise reading.error(line, f"the mention {start}-{end} has no label", "Give it one")
    if len(fragments) > 1 and text[start:end].split() != [
        word for first, last in sorted(fragments) for word in text[first:last].split()
    ]:
        reading.notes["discontinuous mentions read as the span that covers them"] += 1
    return Entity(start, end, label.strip(), text[start:end], score, concepts=concepts)


def brief(value: object) -> str:
    """A value quoted for a message, short and free of control characters."""
    quoted = repr(value)
    return quoted if len(quoted) <= 80 else quoted[:77] + "..."
