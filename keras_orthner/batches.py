"""From documents to a backend's requests, and from its replies back to documents."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from keras_orthner.documents import Document, Entity
from keras_orthner.errors import OrthnerError
from keras_orthner.passages import MarkedText, mark_passages
from keras_orthner.stored import ANSWERED, MAX_CHARACTERS, TOO_LONG
from keras_orthner.terms.overruling import Matches, overrule

ErrorHandler = Callable[[Document, OrthnerError], None]

# A reply's rows are all as wide as its widest, so a long text goes with few others.
_MAX_PADDED = 2_000_000


class _MissingValue(OrthnerError, TypeError):
    """Bad data, which `on_error` is for. Programs also catch it as a TypeError."""


class Row(NamedTuple):
    document: Document
    marked: MarkedText
    payload: bytes
    refusal: OrthnerError | None = None  # with one, an empty text is sent


def requests_of(
    documents: Iterable[str | Document], max_rows: int, max_bytes: int
) -> Iterator[tuple[list[Row], bool]]:
    """Yield each request's rows, and whether it is the last."""
    rows: list[Row] = []
    size = longest = 0
    for position, item in enumerate(documents, start=1):
        row = _row(item, position)
        length = len(row.payload)
        padded = (len(rows) + 1) * max(longest, length)
        if rows and (len(rows) == max_rows or size + length > max_bytes or padded > _MAX_PADDED):
            yield rows, False
            rows, size, longest = [], 0, 0
        rows.append(row)
        size, longest = size + length, max(longest, length)
    if rows:
        yield rows, True


def _row(item: str | Document, position: int) -> Row:
    if _is_missing(item):
        error = _MissingValue(f"Item {position} is {item!r}. Give a str or a Document, or drop it.")
        return Row(Document(str(position), ""), MarkedText(""), b"", error)
    if not isinstance(item, str | Document):
        raise TypeError(f"Item {position} is {type(item).__name__}. Give a str or a Document.")
    document = Document(str(position), item) if isinstance(item, str) else item
    if len(document.text) > MAX_CHARACTERS:
        return Row(document, MarkedText(""), b"", _refusal(document, TOO_LONG))
    marked = mark_passages(document)
    # A lone surrogate goes as it is, and comes back with the status of invalid UTF-8.
    return Row(document, marked, marked.text.encode(errors="surrogatepass"))


def _is_missing(item: object) -> bool:
    """Whether it is None, NaN or pandas' NA, which cannot be compared."""
    return (
        item is None
        or type(item).__name__ == "NAType"
        or (isinstance(item, float) and item != item)
    )


def documents_of(
    rows: list[Row],
    reply: Mapping[str, Any],
    all_matches: list[Matches],
    min_score: float,
    wanted: set[bytes] | None,
    on_error: ErrorHandler | None,
) -> Iterator[Document]:
    import numpy as np

    real = np.arange(reply["start"].shape[1]) < reply["count"][:, None]
    starts, ends, labels = (reply[name][real].tolist() for name in ("start", "end", "label"))
    scores = reply["score"][real].astype(float).round(6).tolist()
    mentions = list(zip(starts, ends, labels, scores, strict=True))
    names = {label: label.decode() for label in (set(labels) if wanted is None else wanted)}
    done = 0
    for row, status, count, matches in zip(
        rows, reply["status"].tolist(), reply["count"].tolist(), all_matches, strict=True
    ):
        source, found = row.document, mentions[done : done + count]
        done += count
        if row.refusal or status != ANSWERED:
            error = row.refusal or _refusal(source, status)
            if on_error is None:
                raise error
            on_error(source, error)
            continue
        if row.marked.inserted:
            back = row.marked.original
            found = [(back(start), back(end), label, score) for start, end, label, score in found]
            starts, ends = (list(map(back, edges)) for edges in matches[:2])
            matches = Matches(starts, ends, matches.meanings)
        text = source.text
        entities = tuple(
            [
                tuple.__new__(Entity, (start, end, names[label], text[start:end], score))
                for start, end, label, score in found
                if score >= min_score and label in names
            ]
        )
        if matches.starts:
            entities = overrule(entities, matches, text, None if wanted is None else names.values())
        yield Document(source.id, text, entities, source.passages, source.tokens, source.meta)


def _refusal(document: Document, status: int) -> OrthnerError:
    if status == TOO_LONG:
        size = len(mark_passages(document).text)  # a break between touching passages counts
        return OrthnerError(
            f"Document {document.id} has {size:,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}. Split it into shorter documents."
        )
    return OrthnerError(
        f"Document {document.id} is not valid Unicode. Read it in the encoding it was saved in."
    )
