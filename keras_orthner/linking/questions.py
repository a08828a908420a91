"""What to look up for each mention, once its document has spelt it out."""

from __future__ import annotations

import re
from itertools import islice, pairwise
from typing import NamedTuple

from keras_orthner.documents import Document
from keras_orthner.labels import usual_label
from keras_orthner.linking.abbreviations import find_definitions, find_hint

LONGEST_NAME = 300
_LONGEST_SHORT_FORM = 6
_MOST_HINTS = 200
_TOKEN = re.compile(r"\s?\(\s?([^\s()]+)\s?\)|[^\W_]+")
_SHORT_GENUS = re.compile(r"([A-Z])\. ?([a-z]{3,}.*)")


class Question(NamedTuple):
    """`short` is the document's abbreviation of `name`. `hint` may be another name for it."""

    label: str
    name: str
    short: str = ""
    hint: str = ""


def questions_of(document: Document) -> dict[tuple[str, str], Question]:
    """A question for each distinct label and text among the mentions."""
    definitions = find_definitions(document)
    shorts = {long: short for short, long in definitions.items()}
    names = {
        (label, name): name
        for _, _, label, name, _ in document.entities
        if len(name) <= LONGEST_NAME
    }
    for mention, name in names.items() if definitions else ():
        for short in definitions:
            if short in name:
                names[mention] = _spelt_out(name, definitions)
                break
    beside = _appositions(document)
    questions = {}
    for mention, name in names.items():
        label = usual_label(mention[0]) or mention[0]
        short, hint = shorts.get(name, ""), ""
        if label == "Species" and (match := _SHORT_GENUS.fullmatch(name)):
            name = _with_genus(match[1], match[2], document.text) or name
        elif not short:
            hint = names.get(beside[mention], name) if mention in beside else name
            if hint == name and len(name) <= _LONGEST_SHORT_FORM and not name[1:].islower():
                others = islice(names.items(), _MOST_HINTS)
                hint = find_hint(name, [other for (its, _), other in others if its == mention[0]])
        questions[mention] = Question(label, name, short, "" if hint == name else hint)
    return questions


def _appositions(document: Document) -> dict[tuple[str, str], tuple[str, str]]:
    """Each way round, the mentions of one label in such as "amrubicin (SM-5887)"."""
    beside = {}
    for one, other in pairwise(document.entities):
        if (
            other[0] - one[1] == 2
            and one[2] == other[2]
            and document.text[one[1] + 1] == "("
            and not document.text.startswith(("/", "+", "-"), other[1])  # one part of a mixture
        ):
            beside[one[2:4]], beside[other[2:4]] = other[2:4], one[2:4]
    return beside


def _spelt_out(name: str, definitions: dict[str, str]) -> str:
    if long := definitions.get(name) or definitions.get(name.removesuffix("s")):
        return long

    def replacement(match: re.Match[str]) -> str:
        if match[1] in definitions:  # "von Hippel-Lindau (VHL) disease"
            return ""
        long = definitions.get(match[0], match[0])
        return match[0] if long in name else long

    return _TOKEN.sub(replacement, name) or name


def _with_genus(initial: str, rest: str, text: str) -> str:
    """A name such as "S. aureus" in full, if the text has it so."""
    epithet, at = f" {rest.split()[0]}", -1
    for _ in range(3):  # the full name comes first or nearly so
        if (at := text.find(epithet, at + 1)) < 0:
            break
        genus = text[max(at - 30, 0) : at].rpartition(" ")[2].lstrip("(")
        if genus.startswith(initial) and genus.isalpha() and len(genus) > 2:
            return f"{genus} {rest}"
    return ""
