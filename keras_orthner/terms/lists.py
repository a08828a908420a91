"""Reads the rows of a term list."""

from __future__ import annotations

import io
import logging
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from keras_orthner.errors import FileError
from keras_orthner.formats.building import brief
from keras_orthner.formats.named_cells import read_named_cells
from keras_orthner.formats.source import Notes, Reading, ReadOptions, Source, open_stream

LONGEST_NAME = 2000
_NO_ID = ("NA", "N/A", "#N/A")  # as R and Excel write a missing value
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-(Sep|Mar|Oct|Dec|Feb)")  # what Excel makes of SEPT2
_CUT_AT_A_COMMA = re.compile(r"(\d|\b[NO])'?,(\d+|[NO])'?-")  # as 1,25-dihydroxyvitamin D

Term = tuple[str, str, str]  # name, label, and id or ""


class ListFile(NamedTuple):
    path: Path
    content: bytes


def open_list(given: str | PathLike[str]) -> ListFile:
    path = Path(given).expanduser()
    try:
        return ListFile(path, path.read_bytes())
    except OSError as error:
        cause = f"this term list cannot be read ({error.strerror})"
        raise FileError(path, None, cause, "Name a CSV, TSV or Excel file") from None


def read_terms(file: ListFile) -> Iterator[Term]:
    source = Source(file.path, Path(file.path.name), file.path.name)
    try:
        with open_stream(source, io.BytesIO(file.content), ReadOptions(), Notes()) as reading:
            yield from _terms(reading)
    except FileError as error:
        if "--encoding" in error.remedy:  # which is for the documents
            error.remedy = "Save the term list as CSV UTF-8 or as .xlsx"
        raise


def _terms(reading: Reading) -> Iterator[Term]:
    line, dates = 0, []
    for line, (name, label, id) in read_named_cells(reading, ("name", "label"), ("id",)):
        if not _LETTER_OR_DIGIT.search(name):
            cause = (
                f"the name {brief(name)} has no letter or digit" if name else "a name is missing"
            )
            raise reading.error(line, cause, "Give the row a name, or remove it")
        if not label:
            raise reading.error(line, f"{brief(name)} has no label", "Give it one, such as Drug")
        if _DATE.fullmatch(name):
            dates.append(f"{brief(name)} in row {line}")
        if "-" in label and _CUT_AT_A_COMMA.search(f"{name[-2:]},{label[:6]}"):
            cause = f"a comma cuts a name into {brief(name)} and the label {brief(label)}"
            raise reading.error(line, cause, "Put the name in quotes")
        if len(name) > LONGEST_NAME:
            cause = f"a name has {len(name):,} characters, and the limit is {LONGEST_NAME:,}"
            raise reading.error(line, cause, "Give one name in each row")
        yield name, label, "" if id in _NO_ID else id
    if not line:
        raise reading.error(None, "this term list has no names", "Add some below its header")
    if dates:  # published vocabularies have some, so they are no error
        logging.getLogger("keras_orthner.terms").warning(
            f"note: names that look like dates, as Excel makes of SEPT2: {len(dates):,}, "
            f"such as {dates[0]}. Format the column as text, and type them again."
        )
