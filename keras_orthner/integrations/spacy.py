"""`nlp.add_pipe("orthner")`. spaCy imports this for every pipeline, so it loads no model."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch, raise_error

from keras_orthner.backends.session import SessionBackend
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.integrations import spacy_files, spacy_spans
from keras_orthner.integrations.spacy_files import Files
from keras_orthner.stored import find_export, read_description
from keras_orthner.tagger import Tagger

if TYPE_CHECKING:
    from keras_orthner.linking.linker import Linker

__all__: list[str] = []

_DEFAULTS: dict[str, Any] = {
    "model": None,
    "labels": None,
    "min_score": 0.0,
    "terms": [],
    "link": False,
    "vocabularies": [],
    "split_tokens": False,
    "spans_key": None,
    "threads": None,
}
_OPENED = ("_tagger", "_linker", "_opened_in")


@Language.factory(
    "orthner",
    default_config=_DEFAULTS,
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    labels: list[str] | None,
    min_score: float,
    terms: list[str],
    link: bool,
    vocabularies: list[str],
    split_tokens: bool,
    spans_key: str | None,
    threads: int | None,
) -> "Component":
    return Component(
        name,
        Files(model, list(terms), list(vocabularies)),
        labels=labels,
        min_score=min_score,
        link=link or bool(vocabularies),
        split_tokens=split_tokens,
        spans_key=spans_key or name,
        threads=threads,
    )


class Component:
    """Opens its files on first use.

    `spacy.load` builds it from a config with the paths of the machine that saved it, and only
    then calls `from_disk` to say where the copies are.
    """

    def __init__(
        self,
        name: str,
        files: Files,
        *,
        labels: list[str] | None,
        min_score: float,
        link: bool,
        split_tokens: bool,
        spans_key: str,
        threads: int | None,
    ) -> None:
        self.name = name
        self._configured = self._files = files
        self._labels, self._min_score, self._link = labels, min_score, link
        self._split_tokens, self._spans_key, self._threads = split_tokens, spans_key, threads
        self._error_handler: Callable[..., Any] = raise_error

    def __call__(self, doc: Doc) -> Doc:
        [found] = self._find([doc], on_error=None)
        return self._annotate(doc, found)

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            yield from self._annotate_batch(batch)

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks while it loads a pipeline, when the model may not be known yet."""
        if self._labels is not None:
            return tuple(self._labels)
        if "_tagger" in vars(self):
            return self._tagger.labels
        try:
            return tuple(read_description(find_export(self._files.model))["labels"])
        except OrthnerError:
            return ()

    def score(self, examples: Iterable[Example], **_: object) -> dict[str, Any]:
        return get_ner_prf(examples)

    def set_error_handler(self, error_handler: Callable[..., Any]) -> None:
        self._error_handler = error_handler

    def get_error_handler(self) -> Callable[..., Any]:
        return self._error_handler

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        spacy_files.save(self._files, self._configured, Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        self._files = spacy_files.load(self._configured, Path(path))
        self.__dict__ = self.__getstate__()
        return self

    def __getstate__(self) -> dict[str, Any]:
        """All but what has been opened, which a new process opens for itself."""
        return {key: value for key, value in vars(self).items() if key not in _OPENED}

    @cached_property
    def _tagger(self) -> Tagger:
        self._files = files = self._files.resolved()  # so that this very version is saved
        terms: dict[str, Any] = {"terms": files.terms} if files.terms else {}
        self._opened_in = os.getpid()
        return Tagger.load(files.model, threads=self._threads, **terms)

    @cached_property
    def _linker(self) -> "Linker":
        from keras_orthner.linking.linker import Linker

        return Linker.load(vocabularies=self._files.vocabularies)

    def _annotate_batch(self, docs: list[Doc]) -> Iterator[Doc]:
        def report(refused: Document, error: OrthnerError) -> None:
            self._error_handler(self.name, self, [docs[int(refused.id) - 1]], error)

        for found in self._find(docs, report):
            yield self._annotate(docs[int(found.id) - 1], found)

    def _find(
        self, docs: list[Doc], on_error: Callable[[Document, OrthnerError], None] | None
    ) -> list[Document]:
        """Each document's id is its position, from 1."""
        tagger = self._tagger
        if self._opened_in != os.getpid() and isinstance(tagger._backend, SessionBackend):
            raise OrthnerError(
                "This model runs in TensorFlow, which hangs in a forked process. Leave out "
                'n_process, or call multiprocessing.set_start_method("spawn") first.'
            )
        texts = [doc.text for doc in docs]
        found = tagger.tag(texts, min_score=self._min_score, labels=self._labels, on_error=on_error)
        return self._linker.link(found) if self._link else found

    def _annotate(self, doc: Doc, found: Document) -> Doc:
        if self._split_tokens:
            spacy_spans.split_tokens(doc, found.entities)
        spacy_spans.add_mentions(doc, found.entities, self._spans_key)
        return doc
