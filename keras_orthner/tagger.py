"""Documents in, Documents with entities out, through an export."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from keras_orthner.backends.engines import open_backend
from keras_orthner.backends.protocol import Backend
from keras_orthner.documents import Document, Entity
from keras_orthner.errors import OrthnerError
from keras_orthner.passages import MarkedText, mark_passages
from keras_orthner.runtime import usable_cores
from keras_orthner.stored import ANSWERED, MAX_CHARACTERS, PRETRAINED, TOO_LONG, find_export

ErrorHandler = Callable[[Document, OrthnerError], None]

# A reply's rows are all as wide as its widest, so a long text goes with few others.
_MAX_PADDED = 2_000_000


class _Row(NamedTuple):
    document: Document
    marked: MarkedText
    payload: bytes
    too_long: bool


class Tagger:
    """Finds mentions. Get one from `Tagger.load` or `serving.client.connect`.

    Threads may share a Tagger. `labels` are the labels that its model gives. One that was loaded
    can be pickled, as its model's path.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._loaded_with: tuple[Path, int | None, str] | None = None
        self._info = backend.info()
        self.labels: tuple[str, ...] = tuple(self._info["labels"])

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] | None = None,
        *,
        threads: int | None = None,
        engine: str = "auto",
    ) -> Tagger:
        """Load a run, a base of versions or one version; by default, the pretrained model.

        `threads` limits the cores used. `engine` is "numpy", "tensorflow", or "auto", which
        takes the first wherever it can run the model.
        """
        if threads is not None and threads < 1:
            raise OrthnerError(f"threads is {threads}. Give 1 or more.")
        export = find_export(model)
        tagger = cls(open_backend(export, threads or usable_cores(), engine))
        tagger._loaded_with = (export.resolve(), threads, engine)
        return tagger

    def __reduce__(self) -> tuple[Any, ...]:
        if self._loaded_with is None:
            raise TypeError("A connected Tagger cannot be pickled. Connect in each process.")
        export, threads, engine = self._loaded_with
        shipped = export.is_relative_to(PRETRAINED.resolve())  # it may lie elsewhere there
        return partial(type(self).load, threads=threads, engine=engine), (
            None if shipped else export,
        )

    def tag(
        self,
        documents: Iterable[str | Document],
        *,
        min_score: float = 0.0,
        labels: Collection[str] | None = None,
        on_error: ErrorHandler | None = None,
    ) -> list[Document]:
        """Return the documents in order, each with the model's mentions in place of its own.

        A string's id is its position, from "1". Only mentions that score at least `min_score`
        and have one of `labels` are kept. A text that cannot be tagged raises OrthnerError;
        with `on_error`, it is reported there and left out instead.
        """
        return list(self.stream(documents, min_score=min_score, labels=labels, on_error=on_error))

    def stream(
        self,
        documents: Iterable[str | Document],
        *,
        min_score: float = 0.0,
        labels: Collection[str] | None = None,
        on_error: ErrorHandler | None = None,
    ) -> Iterator[Document]:
        """The lazy twin of `tag`: it reads only a few requests ahead."""
        if isinstance(documents, str | bytes | Document):
            raise TypeError("Give a list of texts or Documents, such as tag([text]).")
        if not 0 <= min_score <= 1:
            raise OrthnerError(f"The minimum score is {min_score}. Give a number from 0 to 1.")
        wanted = self._wanted(labels)
        return (
            document
            for rows, reply in self._replies(documents)
            for document in _documents(rows, reply, min_score, wanted, on_error)
        )

    def close(self) -> None:
        """Free the model or the connection."""
        self._backend.close()

    def __enter__(self) -> Tagger:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wanted(self, labels: Collection[str] | None) -> set[bytes] | None:
        if labels is None:
            return None
        wanted = {labels} if isinstance(labels, str) else set(labels)
        if unknown := sorted(wanted.difference(self.labels)):
            raise OrthnerError(
                f"The model has no label {unknown[0]!r}. Choose from {', '.join(self.labels)}."
            )
        return {label.encode() for label in wanted}

    def _replies(
        self, documents: Iterable[str | Document]
    ) -> Iterator[tuple[list[_Row], Mapping[str, Any]]]:
        backend = self._backend
        pending: deque[tuple[list[_Row], Future[Mapping[str, Any]]]] = deque()
        pool = ThreadPoolExecutor(backend.in_flight, "orthner")
        try:
            for rows, last in _requests(documents, backend.max_rows, backend.max_bytes):
                texts = [row.payload for row in rows]
                if last and not pending:  # a lone request needs no thread
                    yield rows, backend.predict(texts)
                    return
                pending.append((rows, pool.submit(backend.predict, texts)))
                # Two wait their turn, so that no core idles while the caller works on a reply.
                while len(pending) > backend.in_flight + 1 or (last and pending):
                    answered, future = pending.popleft()
                    yield answered, future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _requests(
    documents: Iterable[str | Document], max_rows: int, max_bytes: int
) -> Iterator[tuple[list[_Row], bool]]:
    """Yield each request's rows, and whether it is the last."""
    rows: list[_Row] = []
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


def _row(item: str | Document, position: int) -> _Row:
    if not isinstance(item, str | Document):
        raise TypeError(f"Item {position} is {type(item).__name__}. Give a str or a Document.")
    document = Document(str(position), item) if isinstance(item, str) else item
    if len(document.text) > MAX_CHARACTERS:
        return _Row(document, MarkedText(""), b"", too_long=True)
    marked = mark_passages(document)
    # A lone surrogate goes as it is, and comes back with the status of invalid UTF-8.
    return _Row(document, marked, marked.text.encode(errors="surrogatepass"), too_long=False)


def _documents(
    rows: list[_Row],
    reply: Mapping[str, Any],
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
    for row, status, count in zip(
        rows, reply["status"].tolist(), reply["count"].tolist(), strict=True
    ):
        source, found = row.document, mentions[done : done + count]
        done += count
        if row.too_long or status != ANSWERED:
            error = _refusal(source, TOO_LONG if row.too_long else status)
            if on_error is None:
                raise error
            on_error(source, error)
            continue
        if row.marked.inserted:
            back = row.marked.original
            found = [(back(start), back(end), label, score) for start, end, label, score in found]
        text = source.text
        entities = tuple(
            [
                tuple.__new__(Entity, (start, end, names[label], text[start:end], score))
                for start, end, label, score in found
                if score >= min_score and label in names
            ]
        )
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
