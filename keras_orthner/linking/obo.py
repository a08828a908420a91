"""The terms of an ontology in OBO format."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from keras_orthner.formats.source import Reading

# The parser is strict, and real files break the grammar in lines that linking does not need.
_NEEDED = ("id:", "name:", "synonym:", "is_obsolete:")
_EQUIVALENT = re.compile(r'xref: *(\S+) .*source="MONDO:equivalentTo"')
_VERSION = re.compile(r"^data-version: *(.*\S)", re.MULTILINE)
_TERMS_AT_ONCE = 2_000


class Term(NamedTuple):
    """`synonyms` are pairs of a name and its scope. `equivalents` are Mondo's exact matches."""

    id: str
    name: str
    synonyms: list[tuple[str, str]]
    equivalents: list[str]


class _Stanza(NamedTuple):
    lines: list[tuple[int, str]]
    equivalents: list[str]


def version_of(reading: Reading) -> str:
    match = _VERSION.search(reading.head)
    return match[1] if match else "unknown"


def read_terms(reading: Reading) -> Iterator[Term]:
    """The terms that have a name and are not obsolete."""
    import fastobo

    stanzas = _stanzas(reading)
    while batch := list(islice(stanzas, _TERMS_AT_ONCE)):
        lines = [line for stanza in batch for line in stanza.lines]
        text = "".join(f"{line}\n" for _, line in lines)
        try:
            frames = list(fastobo.iter(io.BytesIO(text.encode()), threads=1))
        except SyntaxError as error:
            number = lines[min(error.lineno or 1, len(lines)) - 1][0]
            cause = f"this is not OBO ({error.msg})"
            raise reading.error(number, cause, "Mend the line, or remove its term") from None
        for frame, stanza in zip(frames, batch, strict=True):
            if term := _term(frame, stanza.equivalents):
                yield term


def _stanzas(reading: Reading) -> Iterator[_Stanza]:
    stanza = None
    for number, line in reading.lines():
        line = line.strip()
        if line.startswith("["):
            if stanza:
                yield stanza
            stanza = _Stanza([(number, "[Term]")], []) if line.startswith("[Term]") else None
        elif stanza and line.startswith(_NEEDED):
            stanza.lines.append((number, line))
        elif stanza and (match := _EQUIVALENT.match(line)):
            stanza.equivalents.append(match[1])
    if stanza:
        yield stanza


def _term(frame: Any, equivalents: list[str]) -> Term | None:
    name, synonyms = "", []
    for clause in frame:
        tag = clause.raw_tag()
        if tag == "name":
            name = clause.name.strip()
        elif tag == "synonym":
            synonyms.append((clause.synonym.desc, clause.synonym.scope))
        elif tag == "is_obsolete" and clause.obsolete:
            return None
    return Term(str(frame.id), name, synonyms, equivalents) if name else None
