"""Finds each gold document's predictions. A document left over on either side is an error."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import zip_longest

from keras_orthner.documents import Document
from keras_orthner.errors import FileError

_QUOTED_CHARACTERS = 20


def pair_documents(
    gold: Sequence[Document], predicted: Sequence[Document], source: str
) -> list[Document]:
    """Return the predicted documents, read from `source`, in the order of the gold ones.

    They are matched by id, and a repeated id by its turn. The same texts in the same order
    need no ids, which some formats lack or take from the file's name.
    """
    if _same_texts(gold, predicted) and _ids(gold) != _ids(predicted):
        return list(predicted)
    if len(gold) == len(predicted) and _ids(gold).isdisjoint(_ids(predicted)):
        for truth, guess in zip(gold, predicted, strict=True):
            _check_text(truth, guess, source)
    waiting: dict[str, deque[Document]] = defaultdict(deque)
    for document in predicted:
        waiting[document.id].append(document)
    paired, missing = [], []
    for truth in gold:
        if waiting[truth.id]:
            paired.append(waiting[truth.id].popleft())
            _check_text(truth, paired[-1], source)
        else:
            missing.append(truth.id)
    extra = [document.id for queue in waiting.values() for document in queue]
    if missing:
        cause = f"it lacks {len(missing):,} of the {len(gold):,} gold documents"
        cause += f", such as {missing[0]!r}" + (f", and has {extra[0]!r} instead" if extra else "")
        remedy = "Give every gold document under its own id, even one with no mentions"
        raise FileError(source, None, cause, remedy)
    if extra:
        cause = f"the gold lacks {len(extra):,} of its {len(predicted):,} documents"
        cause += f", such as {extra[0]!r}"
        raise FileError(source, None, cause, "Remove the extra ones, or give their gold files too")
    return paired


def _ids(documents: Sequence[Document]) -> set[str]:
    return {document.id for document in documents}


def _same_texts(gold: Sequence[Document], predicted: Sequence[Document]) -> bool:
    return [document.text for document in gold] == [document.text for document in predicted]


def _check_text(truth: Document, guess: Document, source: str) -> None:
    if truth.text != guess.text:
        pairs = enumerate(zip_longest(truth.text, guess.text))
        start = next(index for index, (one, other) in pairs if one != other)
        place = slice(start, start + _QUOTED_CHARACTERS)
        cause = (
            f"document {guess.id!r} has {guess.text[place]!r} at character {start}, "
            f"where the gold has {truth.text[place]!r}"
        )
        remedy = "Tag the gold text unchanged, so that offsets agree"
        if guess.tokens and not truth.tokens:
            remedy = "CoNLL puts spaces between tokens, so convert the gold to CoNLL too"
        elif truth.id != guess.id:
            remedy = "Give the gold's documents under their own ids, or in the same order"
        raise FileError(source, None, cause, remedy)
