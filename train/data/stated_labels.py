"""Sources that say which labels they are annotated for, as `genes.jsonl:Gene,Variant`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from keras_orthner.commands.options import say_notes
from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.discovery import find_sources
from keras_orthner.formats.reading import read_sources
from keras_orthner.formats.source import Notes, ReadOptions
from keras_orthner.labels import labels_of
from train.corpora import Corpus
from train.jobs import Job, Part

_SOURCE = "\0source"  # in a document's meta, which survives renaming and the held-out split
_MOST_LABELS = 30  # a tag has a bit for each label that its source is silent on
_ENOUGH_TO_MISS = 20  # mentions in a source, among which a label's absence is worth a note


class Source(NamedTuple):
    path: Path
    labels: frozenset[str] | None = None

    @classmethod
    def parse(cls, argument: str) -> Source:
        """A path that exists is never split, whatever colons it has."""
        path, _, labels = argument.rpartition(":")
        names = frozenset(filter(None, map(str.strip, labels.split(","))))
        if path and names and not Path(argument).exists() and Path(path).exists():
            return cls(Path(path), names)
        return cls(Path(argument))


def read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Document]:
    """Each file once, for the first source that holds it."""
    notes = Notes()
    files = find_sources([source.path for source in sources], options, notes)
    owners = {
        file.path: source
        for source in reversed(sources)
        for file in find_sources([source.path], options, Notes())
    }
    seen: set[int] = set()
    for file in files:
        for document in read_sources([file], options, notes, seen):
            yield replace(document, meta={**document.meta, _SOURCE: owners[file.path]})
    say_notes(notes)


def restricted(corpus: Corpus) -> Corpus:
    """Without the mentions of labels that their source does not state."""
    splits = (corpus.train, corpus.dev, corpus.test)
    used = labels_of(document for split in splits for document in split)
    for source in {_source(document) for split in splits for document in split}:
        if unknown := sorted((source.labels or used) - used):
            raise OrthnerError(
                f"{source.path} states the label {unknown[0]!r}, which no mention has. "
                f"Choose from {', '.join(map(repr, sorted(used)))}."
            )

    def kept(document: Document) -> Document:
        labels = _source(document).labels or used
        return replace(document, entities=tuple(e for e in document.entities if e.label in labels))

    return Corpus(corpus.name, *(tuple(map(kept, split)) for split in splits))


def advice(train: Sequence[Document]) -> Iterator[str]:
    """For the first source that looks annotated for fewer labels than it is taken to be."""
    counts: defaultdict[Source, Counter[str]] = defaultdict(Counter)
    for document in train:
        counts[_source(document)].update(entity.label for entity in document.entities)
    everything = labels_of(train)
    for source, own in counts.items():
        lacking = everything - set(own)
        alone = not any(own.keys() & other.keys() for s, other in counts.items() if s != source)
        if lacking and own and not source.labels and (alone or own.total() >= _ENOUGH_TO_MISS):
            yield (
                f"note: {source.path} has no {', '.join(sorted(lacking))}, and so teaches that its "
                f"text has none. If it was not annotated for that, give it as "
                f"{source.path}:{','.join(sorted(own))}"
            )
            return


def in_parts(job: Job) -> Job:
    """A part for each set of stated labels, which says nothing of the others."""

    def split(parts: Sequence[Part]) -> Iterator[Part]:
        for part in parts:
            groups: defaultdict[frozenset[str] | None, list[Document]] = defaultdict(list)
            for document in part.documents:
                groups[_source(document).labels].append(document)
            for stated, documents in groups.items():
                labels = part.labels & (stated or part.labels)
                if labels != part.labels and len(part.labels) > _MOST_LABELS:
                    raise OrthnerError(
                        f"Sources may state their labels only if there are {_MOST_LABELS} or "
                        "fewer in all. Merge or drop some with --map."
                    )
                yield Part(part.name, documents, labels, silent_on_others=labels != part.labels)

    train, dev, test = (tuple(split(parts)) for parts in (job.train, job.dev, job.test))
    return replace(job, train=train, dev=dev, test=test)


def _source(document: Document) -> Source:
    return document.meta.get(_SOURCE) or Source(Path())
