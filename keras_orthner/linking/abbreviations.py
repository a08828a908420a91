"""The short forms that a document defines, after Schwartz and Hearst (2003)."""

from __future__ import annotations

import re
from collections.abc import Iterable

from keras_orthner.documents import Document

_BRACKETED = re.compile(r"\(\s?([^\W_][^\s(),;]{1,11}(?: [\w-]{1,3})?)\s?[),;]")
_CLAUSE_END = re.compile(r".*(?:[.;:]\s|\s\(|\)\s(?:and|or)\s)", re.DOTALL)
_LONGEST_LONG_FORM = 150


def find_definitions(document: Document) -> dict[str, str]:
    """The long form of each short form in brackets that is, or is part of, a mention."""
    text = document.text
    matches = list(_BRACKETED.finditer(text))
    if not matches:
        return {}
    ending = {entity.end: entity for entity in document.entities}
    labels = {entity.text: entity.label for entity in document.entities}
    mentioned = "\n".join(labels)
    definitions: dict[str, str] = {}
    for match in matches:
        short, end = match[1], match.start()
        if short in definitions or short.isdigit() or short.removesuffix("s") not in mentioned:
            continue
        end -= text[end - 1 : end].isspace()
        mention = ending.get(end)
        if mention and labels.get(short) == mention.label and _abbreviates(short, mention.text):
            long = mention.text
            if long[0].lower() not in short.lower():  # "chronic heart failure (HF)"
                long = _long_form(short, long) or long
        elif short.islower() and len(short) > 4:
            continue
        else:
            long = _long_form(short, text[max(end - _LONGEST_LONG_FORM, 0) : end])
        if len(long) > len(short) and short not in long.split():
            definitions[short] = long
            if short[-1] == "s" and short[-2].isupper():
                definitions.setdefault(short[:-1], long)
    return definitions


def find_hint(short: str, names: Iterable[str]) -> str:
    """The longer name from which an undefined short form could best be made."""
    letters, hints = _letters(short), []
    for name in names:
        if len(name) > len(short) + 2 and name[:1].lower() == letters[:1] and short not in name:
            rest = iter(name.lower())
            if all(letter in rest for letter in letters):
                hints.append(name)
    return min(hints, key=lambda name: not are_initials(short, name), default="")


def are_initials(short: str, long: str) -> bool:
    return _letters(short) == "".join(word[0] for word in long.lower().replace("-", " ").split())


def _letters(short: str) -> str:
    return short.removesuffix("s").lower().replace("-", "")


def _abbreviates(short: str, mention: str) -> bool:
    """Letters may come in any order, as in "myotonic dystrophy (DM)", and one may be missing."""
    if short.islower() and len(short) > 4:
        return False
    lacking = set(filter(str.isalnum, short.removesuffix("s").lower())) - set(mention.lower())
    begins = " " in mention or short[0].lower() == mention[0].lower()
    return not lacking or (len(lacking) == 1 and short.isalpha() and begins)


def _long_form(short: str, before: str) -> str:
    """The shortest end of `before` that has the letters in order, the first at a word's start."""
    if clause := _CLAUSE_END.match(before):
        before = before[clause.end() :]
    lower, letters = before.lower(), list(filter(str.isalnum, short.lower()))
    if len(lower) != len(before):
        return ""
    at = len(lower)
    for letter in reversed(letters[1:]):
        if (at := lower.rfind(letter, 0, at)) < 0:
            return ""
    while (at := lower.rfind(letters[0], 0, at)) > 0 and lower[at - 1].isalnum():
        pass
    long = before[before.rfind(" ", 0, at) + 1 :] if at >= 0 else ""
    return long if long.count(" ") < min(len(short) + 5, 2 * len(short)) else ""
