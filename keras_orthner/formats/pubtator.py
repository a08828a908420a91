"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention.

Offsets count characters in the title, one space and the abstract.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from keras_orthner.documents import Document, Entity, Passage
from keras_orthner.formats.building import (
    RELATIONS,
    brief,
    checked_entity,
    read_mentions,
    reject_mention,
    spells,
)
from keras_orthner.formats.identifiers import pubtator_field, read_concepts
from keras_orthner.formats.losses import FIELD_BREAK, LINE_BREAK, count_lost, count_lost_details
from keras_orthner.formats.source import Notes, Reading

_TEXT_LINE = re.compile(r"\ufeff?([^|\t]+)\|([ta])\|")
_OFFSET = re.compile(r"\s*-?\d{1,15}\s*")


@dataclass(slots=True)
class _Record:
    id: str
    title: str
    abstract: str | None = None
    mentions: list[tuple[int, list[str]]] = field(default_factory=list)


def recognise(head: str) -> bool:
    return bool(re.search(r"(?:\A|[\r\n])[^|\t\r\n]+\|t\|", head))


def read(reading: Reading) -> Iterator[Document]:
    record: _Record | None = None
    for line, row in reading.lines():
        if match := _TEXT_LINE.match(row):
            id, text = match[1].strip(), row[match.end() :]
            if match[2] == "t":
                if record:
                    yield _document(reading, record)
                record = _Record(id, text)
            elif record and record.id == id and record.abstract is None:
                record.abstract = text
            else:
                cause = f"the abstract of {brief(id)} does not follow its title"
                raise reading.error(line, cause, "Put its id|t|title line before it")
        elif row.strip() and not (row.startswith("#") and "\t" not in row):
            _add_annotation(reading, line, row, record)
    if record:
        yield _document(reading, record)


def _add_annotation(reading: Reading, line: int, row: str, record: _Record | None) -> None:
    fields = row.split("\t")
    numbers = [bool(_OFFSET.fullmatch(value)) for value in fields[1:3]]
    is_mention = len(fields) >= 5 and all(numbers)
    # A relation's second field is its type. Its third may be a number, such as a gene's id.
    is_relation = len(fields) >= 4 and fields[1][:1].isalpha()
    if not (is_mention or is_relation):
        error = reading.error(
            line,
            f"{brief(row)} is no title, abstract, mention or relation",
            "Write a mention as id, start, end, text and label, separated by tabs",
        )
        if record is None or not row.startswith((f"{record.id}\t", f"{record.id} ")):
            raise error  # it may be text, which must not be lost
        reject_mention(reading, error)
    elif record is None or fields[0].strip() != record.id:
        cause = f"this line of {brief(fields[0])} does not follow that document's text"
        error = reading.error(line, cause, "Move it below its title and abstract")
        if record is None:
            raise error
        reject_mention(reading, error)
    elif is_mention:
        record.mentions.append((line, fields))
    else:
        reading.notes[RELATIONS] += 1


def _counted_title(record: _Record, notes: Notes) -> str:
    """The title, without the spaces at its end if the offsets do not count them."""
    bare = record.title.rstrip()
    if bare == record.title or not record.abstract:
        return record.title

    def fitting(title: str) -> int:
        text = f"{title} {record.abstract}"
        return sum(
            spells(text, [(int(start), int(end))], quoted)
            for _, (_, start, end, quoted, *_) in record.mentions
        )

    title = max(record.title, record.title[:-1], bare, key=fitting)
    if title != record.title:
        notes["titles read without final spaces, which the offsets do not count"] += 1
    return title


def _document(reading: Reading, record: _Record) -> Document:
    text = title = _counted_title(record, reading.notes)
    passages = [Passage(0, len(text), "title")] if text else []
    if record.abstract:
        text += " " + record.abstract
        passages.append(Passage(len(title) + 1, len(text), "abstract"))

    def to_entity(mention: tuple[int, list[str]]) -> Entity:
        line, (_, start, end, quoted, label, *more) = mention
        concepts = read_concepts(more[0], label) if more else ()
        if any(map(str.strip, more[1:])):
            reading.notes["mentions whose columns after the ids were left out"] += 1
        span = (int(start), int(end))
        return checked_entity(reading, line, text, [span], label, quoted, concepts=concepts)

    entities = read_mentions(reading, record.mentions, to_entity)
    return Document(record.id, text, entities, tuple(passages))


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    for document in documents:
        count_lost(document, notes, "scores", "tokens", "meta")
        count_lost_details(document, notes, keeps_names=False)
        id = FIELD_BREAK.sub("_", document.id).replace("|", "_").strip() or "_"
        if id != document.id:
            notes["ids changed to fit PubTator"] += 1
        text, breaks = LINE_BREAK.subn(" ", document.text)
        if breaks:
            notes["line breaks written as spaces"] += breaks
        cut = _title_end(text, document.passages)
        if len(document.passages) > 1 + (cut < len(text)):
            notes["documents whose passages were merged into a title and an abstract"] += 1
        rows = [f"{id}|t|{text[:cut]}", f"{id}|a|{text[cut + 1 :]}"]
        for entity in document.entities:
            ids = pubtator_field(entity.concepts, entity.label) if entity.concepts else "-"
            fields = (FIELD_BREAK.sub(" ", value) for value in (entity.text, entity.label, ids))
            rows.append("\t".join((id, str(entity.start), str(entity.end), *fields)))
        yield "\n".join(rows) + "\n\n"


def _title_end(text: str, passages: tuple[Passage, ...]) -> int:
    """The space between title and abstract. With none to stand for the join, all is title."""
    if passages:
        first = passages[0]
        untitled = first.start == 1 and first.type == "abstract"
        for cut in (0,) if untitled else (first.end, first.end - 1):
            if 0 <= cut < len(text) - 1 and text[cut] == " ":
                return cut
    return len(text)
