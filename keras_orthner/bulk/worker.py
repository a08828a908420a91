"""Tags a bundle of files. Every engine's workers run this."""

from __future__ import annotations

import errno
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from keras_orthner.bulk.job import Bundle, Job, Outcome, Task, split_labels
from keras_orthner.bulk.receipts import Fingerprint, fingerprint, finished_outcome, write_receipt
from keras_orthner.documents import Document
from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.formats import write_documents
from keras_orthner.formats.reading import read_sources
from keras_orthner.formats.registry import output_format
from keras_orthner.formats.source import Notes
from keras_orthner.tagger import Tagger

# Follows each file's documents through the tagger, which hands `meta` on untouched.
_END_OF_FILE = Document("", "", meta={"end of file": True})
# A file that starts with so many bad records is being read with the wrong options.
_BAD_START = 100
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FAULTS_OF_A_NAME = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EEXIST, errno.EILSEQ)


class _Unreadable(Exception):
    """Makes the writer drop its draft."""


@dataclass
class _File:
    """A task under way. Its reader runs a few requests ahead of its writer."""

    task: Task
    outcome: Outcome
    notes: Notes = field(default_factory=Notes)
    bad_records: list[FileError] = field(default_factory=list)
    source: Fingerprint | None = None


def tag_bundle(tagger: Tagger, job: Job, tasks: Bundle) -> Iterator[Outcome]:
    """Write each task's output and receipt. Raises only for what would stop every other file too.

    All of the files go through one stream, so small ones fill requests together. A file that is
    finished goes along, to keep the requests the same, but is not written again.
    """
    tagger = tagger._with_terms(job.terms)
    files = deque(_File(task, Outcome(task.name)) for task in tasks)
    untagged = deque(files)  # the linker reads ahead, so the tagger may be in a later file

    def leave_out(_: Document, error: OrthnerError) -> None:
        untagged[0].outcome.left_out.append(f"{untagged[0].task.path}: {error}")

    def followed(documents: Iterator[Document]) -> Iterator[Document]:
        for document in documents:
            if document.meta is _END_OF_FILE.meta:
                untagged.popleft()
            yield document

    tagged = tagger.stream(
        (document for file in list(files) for document in _read(job, file)),
        min_score=job.min_score,
        labels=split_labels(job.labels, tagger.labels) or None,
        on_error=leave_out,
    )
    tagged = job.linking.linker().stream(followed(tagged)) if job.linking else followed(tagged)
    while files:
        documents = _share_of(files[0], tagged)
        outcome = finished_outcome(job.folder, files[0].task) or _write(job, files[0], documents)
        deque(documents, maxlen=0)  # the next file's documents come after these
        files.popleft()
        yield outcome


def _read(job: Job, file: _File) -> Iterator[Document]:
    any_good = False

    def skip(error: FileError) -> None:
        file.bad_records.append(error)
        if not any_good and len(file.bad_records) == _BAD_START:
            raise file.bad_records[0]

    options = replace(job.reading, on_bad_record=skip)
    path = file.task.path
    try:
        if path.exists() and not path.is_file():
            raise FileError(path, None, "this is a pipe or a device", "Move it out of the folder")
        file.source = fingerprint(path)  # before reading, so a change meanwhile shows next time
        for document in read_sources([file.task.source], options, file.notes):
            any_good = True
            yield document
        if file.bad_records and not any_good:
            raise file.bad_records[0]
    except FileError as error:
        file.outcome.failure = str(error)
    except OSError as error:
        file.outcome.failure = f"{path}: {error.strerror or error}. Check that it can be read."
    except OrthnerError as error:
        file.outcome.failure = f"{path}: {error}"
    except Exception as error:  # a fault of ours in one reader must not cost the whole night
        file.outcome.failure = f"{path}: the reader failed ({error!r}). Please report this."
    yield _END_OF_FILE


def _share_of(file: _File, tagged: Iterator[Document]) -> Iterator[Document]:
    for document in tagged:
        if document.meta is _END_OF_FILE.meta:
            return
        file.outcome.documents += 1
        file.outcome.mentions += len(document.entities)
        yield document
    raise AssertionError("the stream ended inside a file")


def _write(job: Job, file: _File, documents: Iterator[Document]) -> Outcome:
    outcome, path = file.outcome, job.folder / file.task.name

    def whole_input() -> Iterator[Document]:
        yield from documents
        if outcome.failure:
            raise _Unreadable

    try:
        write_documents(
            whole_input(),
            path,
            format=output_format(job.format, path, extras=job.extras),
            notes=file.notes,
        )
        outcome.left_out[:0] = map(str, file.bad_records)
        outcome.notes = dict(sorted(file.notes.items()))
        assert file.source
        write_receipt(job.folder, file.source, outcome)
        return outcome
    except _Unreadable:
        pass
    except FileError as error:
        outcome.failure = f"{path}: {error.cause}. Move it, or rename {file.task.path}."
    except OSError as error:
        if error.errno not in _FAULTS_OF_A_NAME:
            remedy = "Make room" if error.errno in _NO_ROOM else "Check the folder"
            raise OrthnerError(
                f"{path}: {error.strerror or error}. {remedy}, and repeat the command; "
                "the finished outputs are whole."
            ) from None
        outcome.failure = f"{path}: {error.strerror}. Rename {file.task.path}."
    return Outcome(outcome.name, failure=outcome.failure)
