"""Mentions that JSON gives by name, as ["gout", "Disease"], with no offsets."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

_LONGEST_SYMBOL = 3  # characters, up to which case tells names apart


def name_and_label(mention: Any) -> tuple[str, str] | None:
    match mention:
        case [str(name), str(label)]:
            return name, label
        case {"text": str(name), "label": str(label)} if len(mention) == 2:
            return name, label
    return None


def with_offsets(text: str, mentions: list[Any]) -> list[Any]:
    """A name becomes each of its occurrences outside a longer one. One with none stays as it is."""
    named = {pair: mention for mention in mentions if (pair := name_and_label(mention))}
    if not named:
        return mentions
    others = [mention for mention in mentions if not name_and_label(mention)]
    spans: set[tuple[int, int, str]] = set()
    covering: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
    for name, label in sorted(named, key=lambda pair: -len(pair[0])):
        if not (found := _occurrences(text, name)):
            others.append(named[name, label])
        for start, end in found:
            if covering[start] & covering[end - 1] <= {(start, end)}:
                spans.add((start, end, label))
                for at in range(start, end):
                    covering[at].add((start, end))
    return [*others, *(span for span in map(list, sorted(spans)) if span not in others)]


def _occurrences(text: str, name: str) -> list[tuple[int, int]]:
    """As whole words, across wrapping, and in any case unless it is a symbol: WAS is not was."""
    if not (words := name.split()):
        return []
    pattern = r"\s+".join(map(re.escape, words))
    if len(name) > _LONGEST_SYMBOL and not name.isupper():
        pattern = f"(?i:{pattern})"
    elif name.islower():  # it may open a sentence
        pattern = f"{pattern}|{re.escape(name.capitalize())}"
    before, after = (words[0][0].isalnum(), words[-1][-1].isalnum())
    pattern = r"(?<![^\W_])" * before + f"(?:{pattern})" + r"(?![^\W_])" * after
    return [match.span() for match in re.finditer(pattern, text)]
