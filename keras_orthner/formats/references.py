"""The tagged exports of reference managers: RIS, EndNote, RefWorks and Web of Science.

rispy gathers a record's fields. It is given one record at a time, because on its own it holds
the whole file, and drops a record that has no end without a word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.formats.building import citation_meta, join_passages
from keras_orthner.formats.source import MAX_RECORD, Reading

_LINES_ABOVE_RECORD = 50
_DOI = re.compile(r"10\.\d+/\S+")
_END = "\n"  # ends a record for rispy; no line of a file can be this


@dataclass(frozen=True, slots=True)
class Export:
    """One tagged form. Of each tuple of tags, the first that a record has is read."""

    name: str
    field: re.Pattern[str]
    start: str
    end: str | None
    titles: tuple[str, ...]
    abstracts: tuple[str, ...]
    ids: tuple[str, ...]
    dates: tuple[str, ...]
    dois: tuple[str, ...]

    def recognise(self, head: str) -> bool:
        """Whether a record opens near the top, below any lines of the provider's."""
        form = self._as_spaced_in(head)
        rows = [row for row in head.splitlines() if row.strip()]
        if all(form._split(row)[0] != form.start for row in rows[:_LINES_ABOVE_RECORD]):
            return False
        tags = {form._split(row)[0] for row in rows}
        if form.field is _BARE_TAG:  # a clinical note may have lines such as "PT 12 s"
            opening = re.search(rf"(?:^|[\r\n]){form.start} [A-Z][A-Za-z ,/]*\s*[\r\n]", head)
            return bool(opening) and not tags.isdisjoint([*form.titles, "AU", "A1"])
        return len(tags - {None}) > 1

    def read(self, reading: Reading) -> Iterator[Document]:
        form = self._as_spaced_in(reading.head)
        parser = form._parser()
        number = 0
        for number, record in enumerate(form._records(reading), start=1):
            (fields,) = parser.parse_lines(iter([form.start, *record, _END]))
            if document := form._document(reading.numbered(number), fields):
                yield document
            else:
                reading.notes["references with no title or abstract left out"] += 1
        if not number and reading.head.strip():
            cause = f"this is not {form.name}: no record opens with {form.start}"
            raise reading.error(None, cause, "Export it again, or give its format with --from")

    def _as_spaced_in(self, head: str) -> Export:
        """RIS that went through a web page has one space before each hyphen, not two."""
        if self is RIS and not re.search(r"TY\s\s[-–]", head):
            return replace(self, field=_LOOSE_RIS_TAG)
        return self

    def _split(self, row: str) -> tuple[str | None, str]:
        """A line's tag and value. A line that continues a field has no tag."""
        match = self.field.match(row.lstrip("\ufeff"))  # joined files keep their byte-order marks
        return (match[1], (match[2] or "").strip()) if match else (None, row.strip())

    def _records(self, reading: Reading) -> Iterator[list[str]]:
        record: list[str] = []
        first_line = size = 0
        opened = False
        for line, row in reading.lines():
            tag, value = self._split(row)
            if tag and (tag == self.end or (tag == self.start and opened)):
                if tag == self.start and self.end:
                    reading.notes[f"references that do not end with {self.end}"] += 1
                if opened or self._has_text(record):
                    yield record
                record, size, opened = [], 0, False
                if tag == self.end:  # a joined file may go on in the same line
                    row = value
                    tag, value = self._split(row)
            if tag == self.start:
                opened, first_line = True, line
            elif tag or (record and value):
                record.append(row)
                size += len(row) + 100  # what a line costs beside its text
                if size > MAX_RECORD:
                    raise reading.too_long(line, "record")
        if opened or self._has_text(record):
            if self.end:
                cause = f"the last record does not end with {self.end}, so the file may be cut"
                remedy = f"Export it again, or add the {self.end} line"
                reading.reject(reading.error(first_line, cause, remedy))
            else:
                yield record

    def _has_text(self, record: list[str]) -> bool:
        return any(self._split(row)[0] in (*self.titles, *self.abstracts) for row in record)

    def _parser(self) -> Any:
        import rispy

        split = self._split

        class Parser(rispy.RisParser):
            START_TAG = self.start
            END_TAG = _END

            def parse_line(self, line: str) -> Any:
                return (_END, "") if line == _END else split(line)

        tags = [*self.titles, *self.abstracts, *self.ids, *self.dates, *self.dois]
        mapping = {tag: tag for tag in (self.start, *tags)}
        return Parser(mapping=mapping, list_tags=tags, skip_unknown_tags=True)

    def _document(self, numbered: str, fields: dict[str, list[str]]) -> Document | None:
        def values(tags: tuple[str, ...]) -> Iterator[str]:
            return filter(None, (" ".join(filter(None, fields.get(tag, ()))) for tag in tags))

        title, abstract = next(values(self.titles), ""), next(values(self.abstracts), "")
        if not title and not abstract:
            return None
        # Some providers put remarks where the accession number belongs.
        id = next((id for id in values(self.ids) if " " not in id and id != "0"), numbered)
        doi = _DOI.search(" ".join(values(self.dois)))
        meta = citation_meta(" ".join(values(self.dates)), doi[0] if doi else "")
        return join_passages(id, [("title", title), ("abstract", abstract)], meta)


# Providers add longer tags of their own; editors put in no-break spaces and dashes.
_RIS_TAG = re.compile(r"\s*([A-Z][A-Z0-9]+(?=\s\s[-–])|(?:PMID|PMCID|DOI|ISSN)(?=\s?-\s))\s*.(.*)")
_LOOSE_RIS_TAG = re.compile(r"\s*(?!ER\s*-\s*[a-z])([A-Z][A-Z0-9])\s*-(\s.*)?$")
_BARE_TAG = re.compile(r"(?!ER\s+\S)([A-Z][A-Z0-9])(\s.*)?$")

RIS = Export(
    "RIS",
    _RIS_TAG,
    start="TY",
    end="ER",
    titles=("TI", "T1", "CT", "BT"),
    abstracts=("AB", "N2"),
    ids=("PMID", "AN", "ID"),
    dates=("PY", "Y1", "DA"),
    dois=("DO", "DOI", "DI"),
)
WEB_OF_SCIENCE = Export(
    "Web of Science's plain text",
    _BARE_TAG,
    start="PT",
    end="ER",
    titles=("TI",),
    abstracts=("AB",),
    ids=("UT",),
    dates=("PY", "EA"),
    dois=("DI",),
)
ENDNOTE = Export(
    "EndNote's tagged form",
    re.compile(r"\s*(%\S)(\s.*)?$"),
    start="%0",
    end=None,
    titles=("%T",),
    abstracts=("%X",),
    ids=("%M",),
    dates=("%D", "%8"),
    dois=("%R",),
)
REFWORKS = Export(
    "RefWorks' tagged form",
    _BARE_TAG,
    start="RT",
    end=None,
    titles=("T1",),
    abstracts=("AB",),
    ids=("AN", "ID"),
    dates=("YR", "FD"),
    dois=("DO",),
)
