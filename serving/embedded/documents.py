"""The `:tag` route: texts in, and the JSON Lines of `orthner tag` out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import jsonl
from keras_orthner.stored import MAX_CHARACTERS
from serving.embedded import limits
from serving.embedded.memory import Share
from serving.embedded.pieces import check_reply, cut
from serving.embedded.refusal import Code, Refusal, invalid
from serving.embedded.rest_json import parse_json
from serving.embedded.steps import PIECE, Steps
from serving.embedded.version import Version

_DOCUMENT_COST = 20


class _Asked(NamedTuple):
    texts: list[str]
    min_score: float = 0.0
    labels: list[str] | None = None
    link: bool = False


def tag_json(body: bytearray, version: Version, share: Share) -> Steps[list[bytes]]:
    asked = _asked((yield from parse_json(body)))
    yield len(asked.texts)
    share.add(sum(map(len, asked.texts)) + len(asked.texts) * limits.VALUE_BYTES)
    costs = [_cost(number, text) for number, text in enumerate(asked.texts, start=1)]
    if asked.link and not _linker.cache_info().currsize:
        yield PIECE + 1  # as work that cannot be cut, which also keeps it from loading twice
        _linker()
    chunks, size = [], 0
    for rows, cost in cut(costs):
        yield cost
        documents = [Document(str(n + 1), asked.texts[n]) for n in range(rows.start, rows.stop)]
        chunks.append(_lines(version, documents, asked))
        size += len(chunks[-1])
        check_reply(size)
        share.add(len(chunks[-1]))
    return chunks


def _lines(version: Version, documents: Sequence[Document], asked: _Asked) -> bytes:
    try:
        tagged = version.tagger.tag(documents, min_score=asked.min_score, labels=asked.labels)
    except OrthnerError as error:
        raise invalid(str(error)) from error
    if asked.link:
        tagged = _linker().link(tagged)
    return "".join(jsonl.render(tagged, Counter())).encode()


@cache
def _linker() -> Any:
    from keras_orthner import Linker

    try:
        return Linker.load()
    except OrthnerError as error:
        raise Refusal(Code.FAILED_PRECONDITION, str(error)) from error


def _asked(request: Any) -> _Asked:
    if not isinstance(request, dict) or not _is_strings(request.get("texts")):
        raise invalid('The body must have a list of strings, as in {"texts": ["Gout hurts."]}.')
    if unknown := sorted(set(request).difference(_Asked._fields)):
        raise invalid(f'"{unknown[0]}" is no option. Choose from {", ".join(_Asked._fields)}.')
    asked = _Asked(**{key: value for key, value in request.items() if value is not None})
    if type(asked.min_score) not in (int, float):
        raise invalid('"min_score" must be a number from 0 to 1.')
    if asked.labels is not None and not _is_strings(asked.labels):
        raise invalid('"labels" must be a list of strings.')
    if not isinstance(asked.link, bool):
        raise invalid('"link" must be true or false.')
    return asked._replace(labels=asked.labels and list(set(asked.labels)))


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= {str}


def _cost(number: int, text: str) -> int:
    """Also refuses a text that cannot be tagged, before any time is spent on the others."""
    if len(text) > MAX_CHARACTERS:
        raise invalid(
            f"Text {number} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Split it into shorter texts."
        )
    try:
        return max(len(text.encode()), _DOCUMENT_COST)
    except UnicodeEncodeError:
        raise invalid(f"Text {number} holds half of a surrogate pair.") from None
