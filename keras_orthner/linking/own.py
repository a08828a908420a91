"""The user's own vocabularies, as OBO or tables. They match names, and never guess."""

from __future__ import annotations

import csv
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from keras_orthner.documents import Concept
from keras_orthner.errors import FileError
from keras_orthner.formats.source import Notes, Reading, ReadOptions, Source, open_source, suffix_of
from keras_orthner.labels import usual_label
from keras_orthner.linking.composites import readings_of
from keras_orthner.linking.names import key_of, words_of
from keras_orthner.linking.obo import read_terms

_ANY_LABEL = ""
_LINES_ABOVE_HEADER = 30
_EXACT, _LOOSE = range(2)


class OwnFile(NamedTuple):
    """A vocabulary, and the label that all of it is for, if one was given."""

    path: Path
    label: str = _ANY_LABEL


class _Name(NamedTuple):
    text: str
    id: str
    label: str
    scope: int


def parse_own_files(vocabularies: Iterable[str | os.PathLike[str]]) -> list[OwnFile]:
    """Each is `FILE` or `LABEL=FILE`."""
    if isinstance(vocabularies, str | os.PathLike):
        raise TypeError("Give a list of files, such as vocabularies=[path].")
    return list(map(_own_file, vocabularies))


def _own_file(given: str | os.PathLike[str]) -> OwnFile:
    label, equals, path = os.fspath(given).partition("=")
    file = (
        OwnFile(Path(path), label) if equals and not Path(given).exists() else OwnFile(Path(given))
    )
    file = file._replace(path=file.path.expanduser())
    if not file.path.is_file():
        cause = "this is not a file" if file.path.exists() else "there is no such file"
        raise FileError(file.path, None, cause, "Give a vocabulary as OBO, CSV or TSV")
    return file


class OwnVocabulary:
    def __init__(self, file: OwnFile) -> None:
        self._names: dict[str, list[_Name]] = defaultdict(list)
        self._preferred: dict[str, str] = {}
        source = Source(file.path, Path(file.path.name), file.path.name)
        with open_source(source, ReadOptions(), Notes()) as reading:
            is_obo = suffix_of(file.path) == ".obo"
            try:
                for name in _obo_names(reading) if is_obo else _table_names(reading):
                    self._add(name, file.label or name.label)
            except FileError as error:
                if "--encoding" in error.remedy:  # which is for the documents
                    error.remedy = "Save the vocabulary as UTF-8"
                raise
        if not self._preferred:
            raise FileError(file.path, None, "it has no names", "Give a vocabulary that has some")

    def look_up(self, label: str, name: str) -> tuple[Concept, ...]:
        """The concept of that name, or those of all its parts."""
        for parts in ([name], *readings_of(name)):
            concepts = [self._concept(label, part) for part in parts]
            if all(concepts):
                return tuple(dict.fromkeys(filter(None, concepts)))
        return ()

    def _add(self, name: _Name, label: str) -> None:
        self._preferred.setdefault(name.id, name.text)
        name = name._replace(label=(usual_label(label) or label).lower())
        for key in _keys(name.text):
            self._names[key].append(name)

    def _concept(self, label: str, text: str) -> Concept | None:
        """Of equally good ids, the first, with its share as the score."""
        labels = (_ANY_LABEL, label.lower())
        for key in _keys(text):
            if names := [name for name in self._names.get(key, ()) if name.label in labels]:
                ranks = [(name.scope, name.text.lower() != text.lower()) for name in names]
                best = min(ranks)
                ids = [name.id for name, rank in zip(names, ranks, strict=True) if rank == best]
                return Concept(ids[0], self._preferred[ids[0]], round(1 / len(set(ids)), 3))
        return None


def _keys(name: str) -> Iterable[str]:
    """Word order is free, unless numbers or single letters could change places."""
    words = words_of(name)
    if words:
        yield key_of(words)
    if len(words) > 1 and sum(len(word) == 1 or word.isdigit() for word in words) < 2:
        yield " ".join(sorted(words))


def _obo_names(reading: Reading) -> Iterator[_Name]:
    for term in read_terms(reading):
        yield _Name(term.name, term.id, _ANY_LABEL, _EXACT)
        for text, scope in term.synonyms:
            if scope != "BROAD":
                yield _Name(text, term.id, _ANY_LABEL, _EXACT if scope == "EXACT" else _LOOSE)


def _is_header(cells: Iterable[str]) -> bool:
    return {"name", "id"} <= {cell.strip().lower() for cell in cells}


def _table_names(reading: Reading) -> Iterator[_Name]:
    """A title, or a spreadsheet's `sep=` line, may stand above the header."""
    top = [line for line in reading.head.splitlines()[:_LINES_ABOVE_HEADER] if line.strip()]
    heading = next((line for line in top if _is_header(re.split('[\t,;"]', line))), "")
    delimiter = max("\t,;", key=heading.count)
    lines = (line for _, line in reading.pieces())
    rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    try:
        filled = ([cell.strip() for cell in row] for row in rows if "".join(row).strip())
        if not heading:
            remedy = "Give a table with those and optionally label, or a .obo file"
            raise reading.error(None, "no header has the columns name and id", remedy)
        header = [cell.lower() for cell in next(filter(_is_header, filled), [])]
        for row in filled:
            cells = dict(zip(header, row, strict=False))
            if any(row[len(header) :]):
                cause = f"this row has {len(row)} cells, and the header has {len(header)}"
                raise reading.error(rows.line_num, cause, f"Quote names that hold {delimiter!r}")
            if cells.get("id") and not cells.get("name"):
                raise reading.error(rows.line_num, "this row has no name", "Give it one")
            if cells.get("id"):  # a term list may have names without ids
                yield _Name(cells["name"], cells["id"], cells.get("label", _ANY_LABEL), _EXACT)
    except csv.Error as error:
        remedy = "Close the quotes, and double each quotation mark inside them"
        raise reading.error(rows.line_num, f"this row cannot be read ({error})", remedy) from None
