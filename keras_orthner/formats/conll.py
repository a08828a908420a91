"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from keras_orthner.documents import Document, Entity, Passage
from keras_orthner.formats.building import UNTYPED, brief
from keras_orthner.formats.source import Notes, Reading

DOCUMENT_START = "-DOCSTART-"
TAG = re.compile(r"O|[BIESLU](?:[-_]\S.*)?")
_SPREADSHEET_QUOTED = re.compile(r'"(?:""|[^",]*,[^"]*)"')
_TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "bio", "iob"}

_Sentence = list[tuple[str, str]]


def _fields(row: str) -> list[str]:
    """With tabs, a token may hold or be a space. Other white space never separates."""
    row = row.rstrip(" \t")
    if "\t" in row:
        return [field.strip(" ") for field in row.split("\t")]
    return [field for field in row.split(" ") if field]


def recognise(head: str) -> bool:
    lines = [line for line in head.splitlines()[:200] if line.strip() and line[0] != "#"]
    if lines and lines[0].startswith(DOCUMENT_START):
        return True
    tagged = {
        number: row
        for number, row in enumerate(map(_fields, lines))
        if len(row) > 1 and TAG.fullmatch(row[-1])
    }
    if not tagged or 2 * len(tagged) < len(lines):
        return False
    if all("\t" in lines[number] for number in tagged):
        return True
    # Between spaces, prose may end like a tag too: "hepatitis B", "group O", "of B-cells".
    tags = [row[-1] for row in tagged.values()]
    regular = len({len(row) for row in tagged.values()}) == 1
    if len(tags) >= 3 and "O" in tags:
        return regular or len(tags) >= 10
    return regular and any(re.match(r".-[A-Z]", tag) for tag in tags)


def has_headings(head: str) -> bool:
    """Whether these are tagged tokens under a line such as `text<TAB>label`."""
    first, _, rest = head.lstrip().partition("\n")
    fields = _fields(first.strip())
    return len(fields) > 1 and fields[-1].lower() in _TAG_HEADINGS and recognise(rest)


def read(reading: Reading) -> Iterator[Document]:
    """A document for each -DOCSTART-; where there is none, for each sentence."""
    gathered: list[_Sentence] = []
    marked = False
    count = 0
    for sentence in chain(_sentences(reading), [None]):
        if sentence is None:
            marked = True
        else:
            gathered.append(sentence)
        if gathered and (sentence is None or not marked):
            count += 1
            yield to_document(reading.numbered(count), gathered, reading.notes)
            gathered = []


def _sentences(reading: Reading) -> Iterator[_Sentence | None]:
    """Yield sentences of (token, tag), and None at the start of a document."""
    rows: list[list[str]] = []
    width = 0
    numbered = False
    for line, row in chain(reading.lines(), [(0, "")]):
        fields = _fields(row) if row.strip() else []
        if not fields or fields[0].startswith(DOCUMENT_START):
            if rows:
                numbered = width > 2 and (_counts_up(rows) if len(rows) > 1 else numbered)
                yield [(_unquoted(row[numbered], reading.notes), row[-1]) for row in rows]
                rows = []
            if fields:
                yield None
        elif len(fields) > 1 and TAG.fullmatch(fields[-1]):
            width = width or len(fields)
            if len(fields) != width:
                cause = f"expected {width} columns, found {len(fields)} in {brief(row)}"
                remedy = "Give every line the same columns, with tabs if a token holds a space"
                raise reading.error(line, cause, remedy)
            rows.append(fields)
        elif fields == ["O"] and row[0] == " ":  # a space as the token, between spaces
            continue
        elif not _is_remark(row, fields, first=not width, inside=bool(rows)):
            raise reading.error(
                line,
                f"{brief(row)} is not a token followed by its tag",
                "End each line with a tag such as O, B-Disease or I-Disease",
            )


def _unquoted(token: str, notes: Notes) -> str:
    if token[:1] != '"' or not _SPREADSHEET_QUOTED.fullmatch(token):
        return token
    notes["tokens freed of a spreadsheet's quotation marks"] += 1
    return token[1:-1].replace('""', '"')


def _is_remark(row: str, fields: list[str], *, first: bool, inside: bool) -> bool:
    """Whether the line is a comment between sentences, or the columns' headings."""
    comment = row.startswith("#") and "\t" not in row.rstrip() and not inside
    return comment or (first and len(fields) > 1 and fields[-1].lower() in _TAG_HEADINGS)


def _counts_up(rows: list[list[str]]) -> bool:
    """Whether the first column is the token's number, and the second the token."""
    return any(
        all(row[0] == str(number) for number, row in enumerate(rows, first)) for first in (0, 1)
    )


def to_document(id: str, sentences: list[_Sentence], notes: Notes) -> Document:
    words: list[str] = []
    tokens: list[tuple[int, int]] = []
    passages: list[Passage] = []
    spans: list[tuple[int, int, str]] = []
    position = 0
    for sentence in sentences:
        opening = position
        starts = []
        for word, _ in sentence:
            starts.append(position)
            if word.strip():
                words.append(word)
                tokens.append((position, position + len(word)))
                position += len(word) + 1
            else:
                notes["blank tokens left out"] += 1
        starts.append(position)
        if position > opening:
            passages.append(Passage(opening, position - 1, "sentence"))
        for first, last, label in _decode([tag for _, tag in sentence], notes):
            if starts[last] > starts[first]:
                spans.append((starts[first], starts[last] - 1, label))
            else:
                notes["mentions of blank tokens left out"] += 1
    text = " ".join(words)
    entities = tuple(Entity(start, end, label, text[start:end]) for start, end, label in spans)
    return Document(id, text, entities, tuple(passages), tuple(tokens))


def _decode(tags: Sequence[str], notes: Notes) -> Iterator[tuple[int, int, str]]:
    """Token spans of IOB1, IOB2, IOBES or BILOU tags, by conlleval's rule."""
    first, label = 0, None
    for index, tag in enumerate(chain(tags, ["O"])):
        prefix, name = tag[0], tag[2:] or UNTYPED
        if label is not None and not (prefix in "IEL" and name == label):
            yield first, index, label
            label = None
        if label is None and prefix != "O":
            first, label = index, name
            if prefix in "IEL":
                notes["mentions that open with an inside tag, as in IOB1"] += 1
        if label is not None and prefix in "ESLU":
            yield first, index + 1, label
            label = None
