"""The files that decide an export's answers, to tell models apart and to send one elsewhere."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path

from keras_orthner.stored import DESCRIPTION

_DESCRIPTION = DESCRIPTION.as_posix()
_PATTERNS = ("saved_model.pb", "variables/variables.*", "assets/*", _DESCRIPTION)


def read_model_files(export: Path) -> dict[str, bytes]:
    """Each file's content, by its name below the export."""
    files = (file for pattern in _PATTERNS for file in export.glob(pattern))
    return {file.relative_to(export).as_posix(): file.read_bytes() for file in files}


def digest_of(files: Mapping[str, bytes]) -> str:
    """Bulk folders record it. The description says nothing that the graph does not."""
    digest = hashlib.sha256()
    for name in sorted(files.keys() - {_DESCRIPTION}):
        digest.update(hashlib.sha256(files[name]).digest())
    return f"sha256:{digest.hexdigest()}"
