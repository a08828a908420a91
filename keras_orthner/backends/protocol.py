"""Where a Tagger sends its texts: to an export in this process, or to a server."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

# What a Tagger reads of `serving_default`. It slices the mention from its own text.
OUTPUTS = ("status", "count", "start", "end", "label", "score")


class Backend(Protocol):
    """Answers `serving_default`. `predict` is called from up to `in_flight` threads at once."""

    max_rows: int
    max_bytes: int  # of a request; a single longer text goes alone
    in_flight: int

    def info(self) -> Mapping[str, Any]: ...

    def predict(self, texts: Sequence[bytes]) -> Mapping[str, Any]:
        """Return each of OUTPUTS as an array with a row per text; labels are bytes.

        It may add `tokens`, by the newest text rules, which saves a term list cutting the texts.
        """

    def close(self) -> None: ...
