"""What a file's name says: its stem, and whether a folder or an archive should give it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from keras_orthner.formats.source import suffix_of

LITTER = re.compile(r"\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$|.*\.conf$")
ABOUT = re.compile(r"(readme|licen[cs]e|notice|copying)\b", re.IGNORECASE)


def stem_of(relative: Path) -> str:
    """The path without `.gz` and its extension."""
    name = re.sub(r"(?i)\.gz$", "", relative.as_posix())
    return name[: len(name) - len(suffix_of(relative))]


def printable(name: str) -> str:
    """A file's name need not be Unicode, but an id must be."""
    return os.fsencode(name).decode(errors="backslashreplace")
