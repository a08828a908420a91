"""Progress through a run's inputs: a bar on a terminal, and in a log a line now and then."""

from __future__ import annotations

import sys
import time

from keras_orthner.commands.shell import say

_SECONDS_BETWEEN_LINES = 60
_LAYOUT = "{percentage:3.0f}% {desc}, {remaining} left"


class Progress:
    """The share done and the time left go by the inputs' bytes."""

    def __init__(self, files: int, size: int) -> None:
        from tqdm import tqdm

        self._files, self._files_done, self._documents = files, 0, 0
        self._started = time.monotonic()
        self._bar = tqdm(
            desc=self._status(),
            total=size + files,  # an empty file counts too
            bar_format=_LAYOUT + " |{bar}|" if sys.stderr.isatty() else _LAYOUT,
            file=sys.stderr if sys.stderr.isatty() else _Log(),
            delay=0 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES,
            mininterval=0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES,
            maxinterval=float("inf"),
            miniters=1,
            smoothing=0,
            leave=False,
        )

    @property
    def documents_per_second(self) -> float:
        return self._documents and self._documents / (time.monotonic() - self._started)

    def advance(self, size: int, documents: int) -> None:
        """Count one more file."""
        self._files_done += 1
        self._documents += documents
        self._bar.set_description_str(self._status(), refresh=False)
        self._bar.update(size + 1)

    def say(self, message: str) -> None:
        self._bar.clear()
        say(message)
        if sys.stderr.isatty():
            self._bar.refresh()

    def close(self) -> None:
        self._bar.close()

    def _status(self) -> str:
        speed = f"{self.documents_per_second:,.0f} documents a second"
        return f"{self._files_done:,} of {self._files:,} files, {speed}"


class _Log:
    """Turns the line that tqdm redraws into lines of their own."""

    def write(self, text: str) -> None:
        if text.strip():
            say(text.strip())

    def flush(self) -> None:
        pass
