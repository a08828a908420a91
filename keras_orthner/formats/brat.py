"""brat and BioNLP-ST standoff: a `.txt`, and its mentions and their ids in a file beside it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from keras_orthner.documents import Concept, Document, Entity
from keras_orthner.formats.building import (
    CONCEPTS,
    RELATIONS,
    brief,
    checked_entity,
    read_mentions,
    reject_mention,
    spells,
)
from keras_orthner.formats.files import whole_folder
from keras_orthner.formats.identifiers import read_concepts
from keras_orthner.formats.losses import (
    FIELD_BREAK,
    LINE_BREAK,
    count_lost,
    count_lost_details,
    one_word,
)
from keras_orthner.formats.source import Notes, Reading, open_source

SUFFIXES = (".ann", ".a1", ".a2")
_SPAN = r"\d{1,15} +\d{1,15}"
_MENTION = re.compile(rf"(T\S*)[\t ]+(\S+)[\t ]+({_SPAN}(?: *; *{_SPAN})*)(?:[\t ](.*))?")
# The second form is that of the shared tasks on bacteria.
_REFERENCE = re.compile(r"N\S*\s+\S+\s+(?:(T\S*)\s+|Annotation:(T\S*)\s+Referent:)(\S+)(?:\s(.*))?")
_NO_DATABASE = "unknown:"  # brat cannot open an id that has no prefix
_OTHER = re.compile(r"(?:[REAMN][^\s\d]*\d\S*|\*)\s")
_UNSAFE_IN_NAME = re.compile(r"[^\w.+=@,-]|^\.")


class _Mention(NamedTuple):
    line: int
    key: str
    label: str
    fragments: list[tuple[int, int]]
    quoted: str | None


_References = dict[str, list[tuple[str, str]]]
"""The ids and names that `N` lines give, by the mention's key."""


def annotation_files(path: Path | None) -> list[Path]:
    """The standoff files beside a `.txt`. The first holds its mentions."""
    if path is None or path.suffix.lower() != ".txt":
        return []
    return [file for suffix in SUFFIXES if (file := beside(path, suffix))]


def beside(path: Path, suffix: str) -> Path | None:
    """The file of the same name with this extension, in lower or upper case."""
    return next(filter(Path.is_file, map(path.with_suffix, (suffix, suffix.upper()))), None)


def read(reading: Reading) -> Iterator[Document]:
    files = annotation_files(reading.source.path)
    if not files:
        remedy = "Give a folder with NAME.txt and NAME.ann, which may be empty, for each document"
        raise reading.error(None, "there is no .ann or .a1 file beside it", remedy)
    text = reading.text()
    entities = () if reading.options.ignore_mentions else _entities(reading, text, files)
    yield Document(reading.source.name, text, entities)


def _entities(reading: Reading, text: str, files: list[Path]) -> tuple[Entity, ...]:
    references: _References = {}
    sources = [replace(reading.source, path=file) for file in files]
    for source, file in zip(sources[1:], files[1:], strict=True):
        with open_source(source, reading.options, reading.notes) as other:
            # An .a2 beside an .a1 holds the events' triggers and arguments, and may hold ids.
            if spans := len(list(_mentions(other, references))):
                reading.notes[f"spans in {file.suffix} files left out"] += spans
    with open_source(sources[0], reading.options, reading.notes) as first:
        mentions = _fit_line_ends(text, list(_mentions(first, references)), reading.notes)

    def to_entity(mention: _Mention) -> Entity:
        line, key, label, fragments, quoted = mention
        concepts = {
            concept.id: concept
            for id, name in references.pop(key, ())
            for concept in read_concepts(id.removeprefix(_NO_DATABASE), label, name)
        }.values()
        return checked_entity(first, line, text, fragments, label, quoted, concepts=concepts)

    entities = read_mentions(first, mentions, to_entity)
    if references:
        reading.notes[CONCEPTS] += sum(map(len, references.values()))
    return entities


def _mentions(reading: Reading, references: _References) -> Iterator[_Mention]:
    """Yield the `T` lines, and add the `N` lines to `references`."""
    for line, row in reading.lines():
        row = row.lstrip()
        if match := _MENTION.fullmatch(row):
            spans = (span.split() for span in match[3].split(";"))
            fragments = [(int(start), int(end)) for start, end in spans]
            yield _Mention(line, match[1], match[2], fragments, match[4] or None)
        elif match := _REFERENCE.fullmatch(row):
            name = (match[4] or "").strip()
            references.setdefault(match[1] or match[2], []).append((match[3], name))
        elif _OTHER.match(row):
            reading.notes[CONCEPTS if row[0] == "N" else RELATIONS] += 1
        elif row and row[0] != "#":
            remedy = "Write a mention as T1, a tab, the label, start and end, a tab and the text"
            cause = f"{brief(row)} is not a standoff annotation"
            reject_mention(reading, reading.error(line, cause, remedy))


def _fit_line_ends(text: str, mentions: list[_Mention], notes: Notes) -> list[_Mention]:
    """Git and editors turn LF into CRLF after annotation. Follow, if every mention then fits."""

    def fit(candidates: list[_Mention]) -> bool:
        return all(m.quoted is None or spells(text, m.fragments, m.quoted) for m in candidates)

    if "\r\n" not in text or fit(mentions):
        return mentions
    feeds = [match.start() - index for index, match in enumerate(re.finditer("\r\n", text))]
    moved = [
        mention._replace(
            fragments=[
                (start + bisect_left(feeds, start), end + bisect_left(feeds, end))
                for start, end in mention.fragments
            ]
        )
        for mention in mentions
    ]
    if not fit(moved):
        return mentions
    notes["documents whose offsets were moved to count CRLF as two characters"] += 1
    return moved


def save(documents: Iterable[Document], path: Path, notes: Notes) -> None:
    labels: set[str] = set()
    repeats: Counter[str] = Counter()
    with whole_folder(path) as folder:
        for document in documents:
            count_lost(document, notes, "scores", "passages", "tokens", "meta")
            count_lost_details(document, notes, keeps_names=True)
            name = _free_name(folder, document.id, repeats)
            if name != document.id:
                notes["ids changed to make file names"] += 1
            rows, references = [], count(1)
            for number, entity in enumerate(document.entities, start=1):
                label = one_word(entity.label, notes)
                labels.add(label)
                rows.append(f"T{number}\t{label} {_offsets_and_text(entity)}\n")
                for concept in entity.concepts:
                    target = _id_and_name(concept, notes)
                    rows.append(f"N{next(references)}\tReference T{number} {target}\n")
            # Readers drop one byte-order mark, so a text that starts with U+FEFF needs another.
            encoding = "utf-8-sig" if document.text.startswith("\ufeff") else "utf-8"
            (folder / f"{name}.txt").write_bytes(document.text.encode(encoding))
            (folder / f"{name}.ann").write_bytes("".join(rows).encode())
        sections = ["[entities]", *sorted(labels), "[relations]", "[events]", "[attributes]", ""]
        (folder / "annotation.conf").write_bytes("\n".join(sections).encode())


def _free_name(folder: Path, id: str, repeats: Counter[str]) -> str:
    """`repeats` spares an id that comes again and again from trying every number anew."""
    name = stem = _UNSAFE_IN_NAME.sub("_", id).encode()[:200].decode(errors="ignore") or "_"
    while (folder / f"{name}.txt").exists():
        repeats[stem] += 1
        name = f"{stem}-{repeats[stem] + 1}"
    return name


def _id_and_name(concept: Concept, notes: Notes) -> str:
    id = re.sub(r"\s", "_", concept.id)
    if id != concept.id:
        notes["concept identifiers whose spaces were written as underscores"] += 1
    return f"{'' if ':' in id else _NO_DATABASE}{id}\t{FIELD_BREAK.sub(' ', concept.name)}"


def _offsets_and_text(entity: Entity) -> str:
    """brat wants a mention that crosses lines as a fragment on each."""
    pieces = [entity.text]
    if entity.text == entity.text.strip():
        pieces = LINE_BREAK.split(entity.text)
    spans, start = [], entity.start
    for piece in pieces:
        if piece.strip() or len(pieces) == 1:
            spans.append((f"{start} {start + len(piece)}", FIELD_BREAK.sub(" ", piece)))
        start += len(piece) + 1
    return ";".join(span for span, _ in spans) + "\t" + " ".join(text for _, text in spans)
