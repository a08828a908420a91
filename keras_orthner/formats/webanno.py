"""WebAnno TSV 3, which INCEpTION also exports: sentences, and a row of features for each token.

Its offsets count UTF-16 units, so only their differences are used: each token is found in its
sentence's text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from keras_orthner.documents import Concept, Document, Entity, Passage
from keras_orthner.formats.building import RELATIONS, UNTYPED, brief
from keras_orthner.formats.source import MAX_RECORD, Reading

_FORMAT = "#FORMAT=WebAnno TSV 3"
_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)(?:\t(.*))?")
_STACKED = re.compile(r"(?:\\.|[^|])+")
_NUMBERED = re.compile(r"(.*)(?<!\\)\[(\d+)\]")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnrfb])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_SPREADSHEET_QUOTED = re.compile(r'"((?:""|[^"])*)"')
_BUILT_IN = ("de.tudarmstadt.", "org.dkpro.")
_NAMES_A_LABEL = re.compile(r"value|label|type|class|categor|tag|kind|entit", re.IGNORECASE)
_EXPORT_AGAIN = "Export the document again as WebAnno TSV 3"


class _Layer(NamedTuple):
    """A span layer's columns. `name` labels the spans that have no label of their own."""

    name: str
    columns: range
    label: int | None
    identifier: int | None


@dataclass
class _Span:
    label: str
    concept: str
    pieces: dict[int, tuple[int, int]] = field(default_factory=dict)  # by token


def recognise(head: str) -> bool:
    return head.lstrip().lstrip('"').startswith(_FORMAT)


def read(reading: Reading) -> Iterator[Document]:
    builder, count = None, 0
    for line, row in reading.lines():
        row = row.lstrip("\ufeff")
        if row.startswith('"'):  # a spreadsheet has saved it
            row = "\t".join(map(_unquoted, row.split("\t")))
        row = row.rstrip("\t")
        if row.startswith(_FORMAT):
            if builder:  # files that were joined
                yield builder.document()
            count += 1
            builder = _Builder(reading, reading.numbered(count) if builder else reading.source.name)
        elif builder:
            builder.add(line, row)
        elif row.strip():
            raise reading.error(line, f"this does not open with {_FORMAT}", _EXPORT_AGAIN)
    if builder:
        yield builder.document()


class _Builder:
    def __init__(self, reading: Reading, id: str) -> None:
        self._reading, self._id = reading, id
        self._layers: list[_Layer] = []
        self._others: list[tuple[int, str]] = []  # a column of each layer that gives no mentions
        self._width = 0
        self._waiting: list[str] = []  # the lines of a sentence that has had no token yet
        self._texts: list[str] = []
        self._size = 0
        self._sentence, self._cursor = "", 0
        self._stated = (0, 0)  # the last token's offsets, as the file gives them
        self._passages: list[Passage] = []
        self._tokens: list[tuple[int, int]] = []
        self._spans: dict[tuple[object, ...], _Span] = {}

    def add(self, line: int, row: str) -> None:
        if row.startswith("#Text="):
            self._waiting.append(row.removeprefix("#Text="))
        elif row.startswith("#T_"):
            self._add_layer(row.rstrip())
        elif match := _ROW.fullmatch(row):
            part_of_token, start, end, token, rest = match.groups("")
            cells = [cell.strip() for cell in rest.split("\t")] if rest else []
            if len(cells) != self._width:
                cause = f"this row has {len(cells)} features, and the layers have {self._width}"
                raise self._reading.error(line, cause, _EXPORT_AGAIN)
            if part_of_token:
                place = self._place_part(line, int(start), int(end))
            else:
                place = self._place_token(line, int(start), int(end), token)
            self._add_features(line, cells, place)
        elif row.strip() and not row.startswith("#"):
            cause = f"{brief(row)} is not a token's number, offsets, text and features"
            raise self._reading.error(line, cause, _EXPORT_AGAIN)

    def _add_layer(self, row: str) -> None:
        kind, _, definition = row.partition("=")
        path, *features = definition.rstrip("|").split("|")
        name = path.rpartition(".")[2]
        columns = range(self._width, self._width + max(len(features), 1))
        self._width = columns.stop
        if kind != "#T_SP":
            self._others.append((columns[0], RELATIONS))
        elif path.startswith(_BUILT_IN) and name != "NamedEntity":
            self._others.append((columns[0], f"annotations of the layer {brief(name)} left out"))
        else:
            places = dict(zip(features, columns, strict=False))
            identifier = places.pop("identifier", None)
            # A link to another span has two columns: its role, and the other's layer.
            plain = [key for key in places if not key.startswith("ROLE_") and "." not in key]
            likely = [key for key in plain if key == name or _NAMES_A_LABEL.search(key)]
            labels = likely or (plain if len(plain) == 1 else [])
            label = places[labels[0]] if labels else None
            name = UNTYPED if name in ("NamedEntity", "Span", "") else name
            self._layers.append(_Layer(name, columns, label, identifier))

    def _place_token(self, line: int, start: int, end: int, written: str) -> tuple[int, int]:
        gap = max(start - self._stated[1], 0)
        if self._waiting:
            untokenised = len(self._sentence) - self._cursor
            self._open_sentence(line, max(gap - untokenised, 0) if start else bool(self._size))
            gap = 0
        sentence, cursor = self._sentence, self._cursor
        spellings = [_unescaped(written), written, _unescaped(_unquoted(written))]
        places = [(cursor + gap, s) for s in spellings if sentence.startswith(s, cursor + gap)]
        places = places or [(at, s) for s in spellings if (at := sentence.find(s, cursor)) >= 0]
        if not places or not self._passages:
            cause = f"the token {brief(written)} is not next in its sentence's #Text"
            raise self._reading.error(line, cause, _EXPORT_AGAIN)
        at, token = places[0]
        self._cursor, self._stated = at + len(token), (start, end)
        opening = self._passages[-1].start
        self._tokens.append((opening + at, opening + self._cursor))
        return self._tokens[-1]

    def _open_sentence(self, line: int | None, gap: int) -> None:
        self._sentence, self._cursor = "\n".join(map(_unescaped, self._waiting)), 0
        self._waiting = []
        start = self._size + gap
        self._size = start + len(self._sentence)
        if self._size > MAX_RECORD:
            raise self._reading.too_long(line, "document")
        self._texts += [" " * gap, self._sentence]
        self._passages.append(Passage(start, self._size, "sentence"))

    def _place_part(self, line: int, start: int, end: int) -> tuple[int, int]:
        first, last = self._stated
        if self._waiting or not self._tokens or not first <= start <= end <= last:
            raise self._reading.error(line, f"{start}-{end} is outside its token", _EXPORT_AGAIN)
        opening, closing = self._tokens[-1]
        units = self._sentence[self._cursor - closing + opening : self._cursor].encode("utf-16-le")
        start, end = (
            opening + len(units[: 2 * (edge - first)].decode("utf-16-le", "ignore"))
            for edge in (start, end)
        )
        return start, end

    def _add_features(self, line: int, cells: list[str], place: tuple[int, int]) -> None:
        notes = self._reading.notes
        for column, phrase in self._others:
            if cells[column] not in ("_", ""):
                notes[phrase] += len(_STACKED.findall(cells[column]))
        for layer in self._layers:
            main = layer.columns[0] if layer.label is None else layer.label
            if cells[main] == "_":
                continue
            stacks = {column: _stack(cells[column]) for column in layer.columns}
            for depth, (label, number) in enumerate(stacks[main]):
                key = (main, number) if number else (main, line, depth)
                if key not in self._spans:
                    values = {c: s[depth][0] for c, s in stacks.items() if depth < len(s)}
                    concept = "" if layer.identifier is None else values.pop(layer.identifier, "")
                    if layer.label is None or label in ("", "true", "false"):
                        label = layer.name
                    else:
                        del values[main]
                    if attributes := sum(map(bool, values.values())):
                        notes[RELATIONS] += attributes
                    self._spans[key] = _Span(label, concept)
                # A row for a part of a token takes the place of the whole token's.
                self._spans[key].pieces[len(self._tokens)] = place

    def document(self) -> Document:
        if self._waiting or self._sentence[self._cursor :].strip():
            cause = "the last sentence lacks rows for its tokens, so the file may be cut"
            raise self._reading.error(None, cause, _EXPORT_AGAIN)
        text = "".join(self._texts)
        entities = []
        for span in self._spans.values():
            start, end = min(span.pieces.values())[0], max(span.pieces.values())[1]
            concepts = [Concept(span.concept)] if span.concept else []
            if start < end:
                entities.append(Entity(start, end, span.label, text[start:end], concepts=concepts))
            else:
                self._reading.notes["mentions of no text left out"] += 1
        entities.sort(key=lambda entity: entity[:3])
        return Document(self._id, text, tuple(entities), tuple(self._passages), tuple(self._tokens))


def _stack(cell: str) -> list[tuple[str, str]]:
    """Each annotation's value, empty if it has none, and the number that joins its rows."""
    stack = []
    for item in _STACKED.findall(cell):
        value, number = match.groups() if (match := _NUMBERED.fullmatch(item)) else (item, "")
        stack.append(("" if value in ("*", "_") else _unescaped(value).strip(), number))
    return stack


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda m: _CONTROLS.get(m[1], m[1]), text) if "\\" in text else text


def _unquoted(cell: str) -> str:
    match = _SPREADSHEET_QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell
