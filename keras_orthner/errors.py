"""Errors that the user can mend. The commands print them as one line and exit with status 2."""

from __future__ import annotations

from os import PathLike


class OrthnerError(ValueError):
    """Bad input or a bad setting, worded as the cause and then the remedy."""


class FileError(OrthnerError):
    """A fault in a file, at a line where one is known."""

    def __init__(
        self, path: str | PathLike[str], line: int | None, cause: str, remedy: str
    ) -> None:
        super().__init__(path, line, cause, remedy)  # all four, so that it can be pickled
        self.path, self.line, self.cause, self.remedy = path, line, cause, remedy

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else f"{self.path}"
        return f"{place}: {self.cause}. {self.remedy}."
