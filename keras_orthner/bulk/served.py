"""The engine for a model on a server, whose files cannot be seen from here."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Generator, Sequence
from functools import cached_property

from keras_orthner.bulk.job import Bundle, Job, Outcome
from keras_orthner.bulk.receipts import discard_output
from keras_orthner.bulk.worker import tag_bundle
from keras_orthner.errors import OrthnerError
from keras_orthner.tagger import Tagger

# Part of the record's format: with other texts, every served model would seem to be a new one.
_PROBES = (
    "Germline BRCA1 mutations raise the risk of ovarian cancer, which responds to cisplatin.",
    "Aspirin and ibuprofen eased gout, but worsened asthma and renal failure in the elderly.",
    "In human T cells and mouse liver, IL-2 and TNF-alpha activate NF-kappa B and p53 mRNA.",
)


class ServedEngine:
    """Knows the model by what it says of itself and by its answers to fixed texts."""

    def __init__(self, connect: Callable[[], Tagger]) -> None:
        self._connect = connect

    @cached_property
    def _digest(self) -> str:
        with self._connect() as tagger:
            return _digest_of(tagger)

    def model_digest(self) -> str:
        return self._digest

    def run(self, job: Job, bundles: Sequence[Bundle]) -> Generator[Outcome, None, None]:
        with self._connect() as tagger:
            for tasks in bundles:
                outcomes = list(tag_bundle(tagger, job, tasks))
                if _digest_of(tagger) != self._digest:
                    for task in tasks:
                        discard_output(job.folder, task.name)
                    raise OrthnerError(
                        "The server changed its model during the run. "
                        "Repeat the command with the first one's --model_version."
                    )
                yield from outcomes


def _digest_of(tagger: Tagger) -> str:
    answers = [
        # Rounded, since processors differ in the last digits.
        [(start, end, label, round(score or 0, 3)) for start, end, label, _, score in found]
        for found in (document.entities for document in tagger.tag(_PROBES))
    ]
    said = json.dumps([tagger._info, answers], sort_keys=True)
    return f"served:{hashlib.sha256(said.encode()).hexdigest()}"
