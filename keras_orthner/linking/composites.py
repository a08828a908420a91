"""Mentions of several things, such as "breast and ovarian cancer" and "BRCA1/2"."""

from __future__ import annotations

import re

_SEPARATOR = re.compile(r",? (?:and/or|and|or) |, |\s?/\s?")
_SUFFIX = re.compile(r"-?(\d+[A-Za-z]?|[A-Za-z]|[IVX]+|alpha|beta|gamma|delta|[α-ω])")
_ENDING = re.compile(r"(?:\d+[A-Za-z]?|[IVX]+|alpha|beta|gamma|delta|[α-ωA-Za-z])$")
_LAST_LETTER = re.compile(r"(?:[IVX]+|alpha|beta|gamma|delta|[α-ωA-Za-z])$")
_MOST_PARTS = 8


def readings_of(name: str) -> list[list[str]]:
    """The ways to spell the name out as several whole names, the likeliest first."""
    parts = _SEPARATOR.split(name)
    if not 1 < len(parts) <= _MOST_PARTS or not all(map(str.strip, parts)):
        return []
    first, last = parts[0].split(), parts[-1].split()
    suffixes = [_SUFFIX.fullmatch(part) for part in (*parts[1:-1], last[0])]
    if all(suffixes):  # "hepatitis B and C", "type 1 and 2 diabetes"
        endings = [suffix[1] for suffix in suffixes if suffix]
        ending = (_ENDING if endings[0][0].isdigit() else _LAST_LETTER).search(parts[0])
        if not ending:
            return []
        stem = parts[0][: ending.start()]
        return [[" ".join([stem + each, *last[1:]]) for each in (ending[0], *endings)]]
    readings = [
        [" ".join([part, *last[cut:]]) for part in parts[:-1]] + parts[-1:]
        for cut in sorted(range(1, min(len(last), 3)), key=lambda cut: cut != len(first))
    ]
    if len(first) > 1:  # "cancer of the breast or ovary"
        readings.append([parts[0], *(" ".join([*first[:-1], part]) for part in parts[1:])])
    if len(first) > 1 and len(last) > 1:  # "acute renal and hepatic failure"
        middles = [first[-1], *parts[1:-1], last[0]]
        readings.append([" ".join([*first[:-1], middle, *last[1:]]) for middle in middles])
    return [*readings, parts]
