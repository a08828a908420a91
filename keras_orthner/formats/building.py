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
OTHER_LANGUAGES = "titles and abstracts in other languages left out"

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


def title_of(title: str, vernacular: str) -> str:
    """PubMed gives an article whose title was never translated a placeholder, or none."""
    missing = title.strip("[]. ").lower() in ("", "not available", "in process citation")
    return (vernacular or title) if missing else title


def is_english(language: str | None) -> bool:
    """English is what PubMed and JATS mean when they name no language."""
    return (language or "en").lower().partition("-")[0] in ("en", "eng")


def spells(text: str, fragments: Sequence[tuple[int, int]], quoted: str) -> bool:
    """Whether `quoted` is the text at the fragments, white space aside."""
    if len(fragments) > 1:  # tools differ in what they put between fragments
        return _in_order(
            (" ".join(text[a:b].split()) for a, b in fragments), " ".join(quoted.split())
        )
    start, end = fragments[0]
    return text[start:end] == quoted or text[start:end].split() == quoted.split()


def nearly_spells(text: str, fragments: Sequence[tuple[int, int]], quoted: str) -> bool:
    """Whether `quoted` is the text at the fragments, case and punctuation aside."""
    found = [_letters(text[start:end]) for start, end in fragments]
    if len(fragments) > 1:
        return _in_order(found, _letters(quoted))
    start, end = fragments[0]
    # In "a gout.", the span " gout" for "gout." is a wrong offset, and no misquotation.
    shifted = end - start == len(quoted) and quoted in text[max(start - 2, 0) : end + 2]
    return bool(found[0]) and found[0] == _letters(quoted) and not shifted


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _in_order(parts: Iterable[str], whole: str) -> bool:
    done = 0
    for part in parts:
        place = whole.find(part or " ", done)
        if place < 0:
            return False
        done = place + len(part)
    return True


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
            reject_mention(reading, error)
    return tuple(entities)


def reject_mention(reading: Reading, error: FileError) -> None:
    """Raise the fault of one mention, unless the options ask to go on without it."""
    if reading.options.ignore_mentions:
        return
    if not reading.options.skip_bad_mentions:
        remedy = f"{error.remedy}; --skip-bad-mentions leaves such mentions out"
        raise FileError(error.path, error.line, error.cause, remedy) from None
    reading.notes["bad mentions left out"] += 1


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
        if not nearly_spells(text, fragments, quoted):
            found = " ".join(text[first:last] for first, last in fragments)
            raise reading.error(
                line,
                f"the text at {start}-{end} is {brief(found)}, not {brief(quoted)}",
                "Correct the offsets, or restore the text that was annotated",
            )
        reading.notes["mentions misquoted in case or punctuation, read as the text has them"] += 1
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


def one_line(message: object) -> str:
    """A library's message, which may quote the damaged bytes, made fit to stand inside ours."""
    printable = "".join(char if char.isprintable() else " " for char in str(message))
    return " ".join(printable.split()).rstrip(".")
