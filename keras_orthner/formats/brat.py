"""brat and BioNLP-ST standoff: a `.txt`, and its mentions as `T` lines in a file beside it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from keras_orthner.documents import Document, Entity
from keras_orthner.formats.building import CONCEPTS, RELATIONS, brief, checked_entity, spells
from keras_orthner.formats.files import whole_folder
from keras_orthner.formats.losses import FIELD_BREAK, LINE_BREAK, count_lost, one_word
from keras_orthner.formats.source import Notes, Reading, open_source

SUFFIXES = (".ann", ".a1", ".a2")
_SPAN = r"\d{1,15} +\d{1,15}"
_MENTION = re.compile(rf"T\S*[\t ]+(\S+)[\t ]+({_SPAN}(?: *; *{_SPAN})*)(?:[\t ](.*))?")
_OTHER = re.compile(r"(?:[REAMN]\S*\d\S*|\*)\s")
_UNSAFE_IN_NAME = re.compile(r"[^\w.+=@,-]|^\.")


class _Mention(NamedTuple):
    line: int
    label: str
    fragments: list[tuple[int, int]]
    quoted: str | None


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
    entities: tuple[Entity, ...] = ()
    for file in files:
        with open_source(replace(reading.source, path=file), reading.options, reading.notes) as ann:
            mentions = list(_mentions(ann))
            if file == files[0]:
                entities = tuple(
                    checked_entity(ann, line, text, fragments, label, quoted)
                    for line, label, fragments, quoted in _fit_line_ends(text, mentions, ann.notes)
                )
            elif mentions:  # an .a2 beside an .a1 holds the events' triggers and arguments
                reading.notes[f"spans in {file.suffix} files left out"] += len(mentions)
    yield Document(reading.source.name, text, entities)


def _mentions(reading: Reading) -> Iterator[_Mention]:
    for line, row in reading.lines():
        row = row.lstrip()
        if match := _MENTION.fullmatch(row):
            spans = (span.split() for span in match[2].split(";"))
            fragments = [(int(start), int(end)) for start, end in spans]
            yield _Mention(line, match[1], fragments, match[3] or None)
        elif _OTHER.match(row):
            reading.notes[CONCEPTS if row[0] == "N" else RELATIONS] += 1
        elif row and row[0] != "#":
            remedy = "Write a mention as T1, a tab, the label, start and end, a tab and the text"
            raise reading.error(line, f"{brief(row)} is not a standoff annotation", remedy)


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
    with whole_folder(path) as folder:
        for document in documents:
            count_lost(document, notes, "scores", "passages", "tokens", "meta")
            name = _free_name(folder, document.id)
            if name != document.id:
                notes["ids changed to make file names"] += 1
            rows = []
            for number, entity in enumerate(document.entities, start=1):
                label = one_word(entity.label, notes)
                labels.add(label)
                rows.append(f"T{number}\t{label} {_offsets_and_text(entity)}\n")
            # Readers drop one byte-order mark, so a text that starts with U+FEFF needs another.
            encoding = "utf-8-sig" if document.text.startswith("\ufeff") else "utf-8"
            (folder / f"{name}.txt").write_bytes(document.text.encode(encoding))
            (folder / f"{name}.ann").write_bytes("".join(rows).encode())
        sections = ["[entities]", *sorted(labels), "[relations]", "[events]", "[attributes]", ""]
        (folder / "annotation.conf").write_bytes("\n".join(sections).encode())


def _free_name(folder: Path, id: str) -> str:
    name = stem = _UNSAFE_IN_NAME.sub("_", id).encode()[:200].decode(errors="ignore") or "_"
    numbers = count(2)
    while (folder / f"{name}.txt").exists():
        name = f"{stem}-{next(numbers)}"
    return name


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
