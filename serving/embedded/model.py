"""The served model: follows a base of versions, and knows the state of each."""

from __future__ import annotations

import gc
import logging
from pathlib import Path
from typing import Any, NamedTuple

from keras_orthner.errors import OrthnerError
from keras_orthner.stored import versions
from serving.embedded.refusal import Code, Refusal, invalid
from serving.embedded.version import Version
from serving.protocol import get_model_status_pb2

_log = logging.getLogger(__name__)
_Status = get_model_status_pb2.ModelVersionStatus
_Files = frozenset[tuple[Path, int, int]]
_MAX_VERSION = 2**63 - 1


class _State(NamedTuple):
    state: int
    error: str = ""


class Model:
    """Serves the highest version that loads. One thread refreshes it; any may read it."""

    def __init__(self, name: str, base: Path) -> None:
        self.name, self.base = name, base
        self._states: dict[int, _State] = {}
        self._broken: dict[int, _Files] = {}
        first = self._load_better_than(None)
        if first is None:
            causes = [state.error for state in self._states.values()]
            raise OrthnerError(causes[0] if causes else f"{base} has no version. Export one.")
        self._current = first
        self._states[first.number] = _State(_Status.AVAILABLE)
        for number in self._broken:
            _log.warning("Passed over version %d: %s", number, self._states[number].error)

    @property
    def number(self) -> int:
        return self._current.number

    def refresh(self) -> None:
        """Change to a version that has appeared, or back from one that has been deleted."""
        old = self.number
        try:
            new = self._load_better_than(old)
        except OSError as error:  # files can go while they are being listed
            _log.warning("Could not read %s: %s", self.base, error)
            return
        if new is not None:
            self._current = new
            self._states |= {new.number: _State(_Status.AVAILABLE), old: _State(_Status.END)}
            _log.info("Serving version %d.", new.number)
            gc.collect()  # the old graph is large, and full of reference cycles

    def find(self, spec: Any) -> Version:
        """The version that a ModelSpec asks for."""
        current = self._current
        if spec.name and spec.HasField("version_label"):
            raise invalid(f"Unrecognized servable version label: {spec.version_label}")
        self._check(spec, {current.number})
        return current

    def status(self, spec: Any) -> Any:
        """A GetModelStatusResponse on the version asked for, or on all seen since start-up."""
        states = self._states.copy()
        self._check(spec, set(states))
        reply = get_model_status_pb2.GetModelStatusResponse()
        for number in [spec.version.value] if spec.HasField("version") else sorted(states)[::-1]:
            state, error = states[number]
            code = Code.DATA_LOSS if error else Code.OK
            status = {"error_code": code.name, "error_message": error}
            reply.model_version_status.add(version=number, state=state, status=status)
        return reply

    def _check(self, spec: Any, numbers: set[int]) -> None:
        if not spec.name:
            raise invalid("The request's model_spec names no model.")
        specific = spec.HasField("version")
        if spec.name != self.name or (specific and spec.version.value not in numbers):
            wanted = f"Latest({spec.name})"
            if specific:
                wanted = f"Specific({spec.name}, {spec.version.value})"
            raise Refusal(Code.NOT_FOUND, f"Servable not found for request: {wanted}")

    def _load_better_than(self, current: int | None) -> Version | None:
        for number, folder in sorted(versions(self.base).items(), reverse=True):
            if number == current:
                break
            files = _files(folder)
            # A broken version is tried again when it changes: it may have been half copied.
            if number > _MAX_VERSION or self._broken.get(number) == files:
                continue
            self._states[number] = _State(_Status.LOADING)
            try:
                return Version(number, folder)
            except Exception as error:  # whatever is wrong with it, the server must go on
                cause = _cause(folder, error)
            self._states[number], self._broken[number] = _State(_Status.END, cause), files
            if current is not None:
                _log.warning("Passed over version %d: %s", number, cause)
        return None


def _files(folder: Path) -> _Files:
    found = ((path, path.lstat()) for path in folder.rglob("*"))
    return frozenset((path, stat.st_size, stat.st_mtime_ns) for path, stat in found)


def _cause(folder: Path, error: Exception) -> str:
    if isinstance(error, OrthnerError):
        return str(error)
    details = " ".join(str(error).split()).rstrip(".")
    return f"{folder} did not load and warm up ({details}). Copy or export the model again."
