"""Documents in, Documents with entities out, through an export."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keras_orthner.backends.engines import open_backend
from keras_orthner.backends.protocol import Backend
from keras_orthner.batches import ErrorHandler, Row, documents_of, requests_of
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.runtime import usable_cores
from keras_orthner.stored import PRETRAINED, find_export
from keras_orthner.terms.overruling import Matches

if TYPE_CHECKING:
    from keras_orthner.terms.matcher import Terms


class Tagger:
    """Finds mentions. Get one from `Tagger.load` or `serving.client.connect`.

    Threads may share a Tagger. `labels` are the labels that its model and its term lists give.
    One that was loaded can be pickled, as its model's path and its terms.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._loaded_with: tuple[Path, int | None, str] | None = None
        self._info = backend.info()
        self._terms: Terms | None = None
        self.labels: tuple[str, ...] = tuple(self._info["labels"])

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] | None = None,
        *,
        threads: int | None = None,
        engine: str = "auto",
        terms: Iterable[str | PathLike[str]] = (),
    ) -> Tagger:
        """Load a run, a base of versions or one version; by default, the pretrained model.

        `threads` limits the cores used. `engine` is "numpy", "tensorflow", or "auto", which
        takes the first wherever it can run the model. `terms` are term lists, whose names are
        always found and overrule the model.
        """
        if threads is not None and threads < 1:
            raise OrthnerError(f"threads is {threads}. Give 1 or more.")
        export, listed = find_export(model), open_terms(terms)
        tagger = cls(open_backend(export, threads or usable_cores(), engine))
        tagger._loaded_with = (export.resolve(), threads, engine)
        return tagger._with_terms(listed)

    def _with_terms(self, terms: Terms | None) -> Tagger:
        """A Tagger on the same backend, so that closing either closes both."""
        if terms is None:
            return self
        twin = object.__new__(type(self))  # `copy` would load the model again
        vars(twin).update(vars(self))
        twin.__setstate__(terms)
        return twin

    def __setstate__(self, terms: Terms) -> None:
        self._terms = terms
        self.labels = tuple(dict.fromkeys([*self._info["labels"], *terms.labels]))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._loaded_with is None:
            raise TypeError("A connected Tagger cannot be pickled. Connect in each process.")
        export, threads, engine = self._loaded_with
        shipped = export.is_relative_to(PRETRAINED.resolve())  # it may lie elsewhere there
        load = partial(type(self).load, threads=threads, engine=engine)
        return load, (None if shipped else export,), self._terms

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
        with `on_error`, it is reported there and left out instead, as is a missing value.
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
        if hasattr(documents, "columns"):  # iterating over a DataFrame gives their names
            raise TypeError(
                'Give a column, such as tag(frame["text"]), and not a whole table. '
                "For a table of mentions, use keras_orthner.integrations.pandas.tag_frame."
            )
        if not 0 <= min_score <= 1:
            raise OrthnerError(f"The minimum score is {min_score}. Give a number from 0 to 1.")
        wanted = self._wanted(labels)
        return (
            document
            for rows, reply in self._replies(documents)
            for document in documents_of(
                rows, reply, self._matches(rows, reply), min_score, wanted, on_error
            )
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
            subject = "The model and the terms have" if self._terms else "The model has"
            raise OrthnerError(
                f"{subject} no label {unknown[0]!r}. Choose from {', '.join(self.labels)}."
            )
        return {label.encode() for label in wanted}

    def _matches(self, rows: list[Row], reply: Mapping[str, Any]) -> list[Matches]:
        if self._terms is None:
            return [Matches()] * len(rows)
        # A text that is not valid Unicode is refused, whatever is found in it.
        texts = [row.payload.decode(errors="replace") for row in rows]
        return self._terms.find(texts, reply.get("tokens"))

    def _replies(
        self, documents: Iterable[str | Document]
    ) -> Iterator[tuple[list[Row], Mapping[str, Any]]]:
        backend = self._backend
        pending: deque[tuple[list[Row], Future[Mapping[str, Any]]]] = deque()
        pool = ThreadPoolExecutor(backend.in_flight, "orthner")
        try:
            for rows, last in requests_of(documents, backend.max_rows, backend.max_bytes):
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


def open_terms(
    paths: Iterable[str | PathLike[str]], say: Callable[[str], object] = lambda _: None
) -> Terms | None:
    """Tagging with no lists never imports their matcher."""
    if isinstance(paths, list | tuple) and not paths:
        return None
    from keras_orthner.terms.loading import load_terms

    return load_terms(paths, say)
