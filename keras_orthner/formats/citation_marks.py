"""JATS's marks of citations and footnotes, which would otherwise turn `TP53` into `TP534`.

Whether a mark touches a word shows only in the joined text, so it is flagged first, between
two characters that XML cannot hold, and removed afterwards.
"""

from __future__ import annotations

import re

from keras_orthner.formats.markup import Element, prose, verbatim
from keras_orthner.formats.source import Notes

_OPEN, _CLOSE = "\x01", "\x02"
_RAISED = _OPEN + _CLOSE
_TO_NOTES = (None, "bibr", "ref", "fn", "table-fn", "author-notes", "aff", "corresp")
_MARK = f"{_OPEN}[^{_CLOSE}]*{_CLOSE}"
_DASHES = "\u2010-\u2015\u2212-"
_RUN = re.compile(rf"( ?)({_MARK}(?:[\s,;{_DASHES}]*{_MARK})*)")
_NAME = re.compile(r"[^\W\d]{2}")  # as in "Li 2010", where a number has at most "12a"
_WORD = re.compile(r"\w")
_BEFORE_A_MARK = "([,; \u2013"
_MAY_END_A_WORD = ".,;:!?)]%+*'\"\u2019\u201d"


def flagged(element: Element, name: str) -> str | None:
    """What stands for a `sup` or an `xref` until `removed`. None if it is ordinary text."""
    if name == "sup":
        first = element.find(".//{*}xref")
        if first is None:
            return None
        # A mark may share its `sup` with what comes before it, such as the charge of Ca2+.
        whole, mark = (prose(part).lstrip(_BEFORE_A_MARK) for part in (element, first))
        return _RAISED if whole.startswith(mark) and (mark or not _WORD.search(whole)) else None
    text = prose(element)
    if text and text == "".join(map(prose, element.iterfind(".//{*}sup"))):
        return _RAISED
    if text and element.get("ref-type") in _TO_NOTES:
        whole = verbatim(element)  # spaces inside the element part words too
        return f"{' ' * whole[0].isspace()}{_OPEN}{text}{_CLOSE}{' ' * whole[-1].isspace()}"
    return None


def removed(text: str, notes: Notes) -> str:
    """Leave out the marks that are raised or touch a word. `[4]` and `(Li 2010)` stay."""

    def replacement(run: re.Match[str]) -> str:
        space, marks = run.groups()
        before, after = text[run.start(2) - 1 : run.start(2)], text[run.end() : run.end() + 1]
        touches = bool(before) and (before.isalnum() or before in _MAY_END_A_WORD)
        if _NAME.search(marks) or not (touches or marks.startswith(_RAISED)):
            written = marks.replace(_OPEN, "").replace(_CLOSE, "")
            return (" " if before.isalnum() else space) + written
        notes["marks of citations and footnotes left out"] += marks.count(_OPEN)
        return " " if after.isalnum() else space * (after in ("(", "["))

    return _RUN.sub(replacement, text).strip() if _OPEN in text else text
