"""New sentences from old: a mention gives way to another of its label (Dai and Adel, 2020)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from keras_orthner.inference.tags import BEGIN, END, SINGLE, UNLABELLED
from train.data.examples import Example

_Mention = tuple[int, int, tuple[int, int]]  # first token, end token, (task, label)
Names = dict[tuple[int, int], list[Example]]  # by (task, label)


class MentionSwapper:
    """Draws evenly from the distinct names, so rare ones are seen in many contexts."""

    def __init__(
        self, sentences: Sequence[Example], listed: Names | None = None, listed_share: float = 0
    ) -> None:
        self._sentences, self._listed_share = sentences, listed_share
        self._mentions = [_lone_mentions(sentence) for sentence in sentences]
        self._names = _distinct_names(sentences, self._mentions)
        self._listed = listed or {}

    def __call__(self, index: int, share: float, random: np.random.Generator) -> Example:
        words, tags = self._sentences[index]
        for first, end, kind in reversed(self._mentions[index]):
            if random.random() < share:
                listed = kind in self._listed and random.random() < self._listed_share
                names = (self._listed if listed else self._names)[kind]
                name = names[random.integers(len(names))]
                # A task that the sentence is not annotated for stays so.
                own = np.where(tags[first] == UNLABELLED, UNLABELLED, np.maximum(name.tags, 0))
                words = np.concatenate([words[:first], name.words, words[end:]])
                tags = np.concatenate([tags[:first], own, tags[end:]])
        return Example(words, tags)


def names_in(sentences: Sequence[Example]) -> Names:
    return _distinct_names(sentences, map(_lone_mentions, sentences))


def _distinct_names(sentences: Iterable[Example], mentions: Iterable[list[_Mention]]) -> Names:
    names: defaultdict[tuple[int, int], dict[bytes, Example]] = defaultdict(dict)
    for (words, tags), own in zip(sentences, mentions, strict=True):
        for first, end, kind in own:
            name = Example(words[first:end], tags[first:end])
            names[kind].setdefault(name.words.tobytes(), name)
    return {kind: list(found.values()) for kind, found in names.items()}


def _lone_mentions(sentence: Example) -> list[_Mention]:
    """In order, those that overlap no mention of another task."""
    tagged = sentence.tags > 0
    shared = tagged.sum(1) > 1
    mentions = []
    for task, tags in enumerate(sentence.tags.T.tolist()):
        first = 0
        for token in np.flatnonzero(tagged[:, task]).tolist():
            label, role = divmod(tags[token] - 1, 4)
            if role in (BEGIN, SINGLE):
                first = token
            if role in (END, SINGLE) and not shared[first : token + 1].any():
                mentions.append((first, token + 1, (task, label)))
    return sorted(mentions)
