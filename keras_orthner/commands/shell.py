"""How a command meets the shell: one-line errors, exit statuses and checked arguments."""

from __future__ import annotations

import argparse
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from keras_orthner.errors import OrthnerError

USER_ERROR = 2
INCOMPLETE = 3
# C0 and C1 controls but tab and newline, and the marks that reorder what follows them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Incomplete(Exception):
    """The command has done all but some bad inputs, and has listed those."""


class _Stopped(KeyboardInterrupt):
    """A signal other than Ctrl-C's asked the command to end. Its number is the argument."""


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line. Flags are never abbreviated, so new ones break no script."""

    def __init__(self, prog: str, description: str | None = None, **options: object) -> None:
        options.setdefault("allow_abbrev", False)
        super().__init__(prog, description=description, **options)  # type: ignore[arg-type]

    def error(self, message: str) -> NoReturn:
        raise OrthnerError(f"{message}. See `{self.prog} --help`.")


def positive(value: str) -> int:
    """An argparse type for counts."""
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 1 or more")
    return int(value)


def harmless(text: str) -> str:
    """The text with whatever a terminal would obey spelt out, as JSON would spell it."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


def say(message: str = "") -> None:
    """Print progress, which belongs on standard error. It may quote an id or a file's name."""
    print(harmless(message).replace("\t", "\\u0009"), file=sys.stderr, flush=True)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Let `kill` and a closed terminal unwind as Ctrl-C does, so that drafts are removed."""

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once
        raise _Stopped(number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and in_main_thread
        and signal.getsignal(number) is signal.SIG_DFL  # nohup's choice stands
    ]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def run(command: Callable[[], int | None]) -> int:
    """Run a command's body and return its exit status."""
    try:
        with _signals_as_interrupts():
            status = command() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except _Stopped as stopped:
        return 128 + int(stopped.args[0])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Incomplete:
        return INCOMPLETE
    except OrthnerError as error:
        message = str(error)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        message = f"{place}{error.strerror or error}."
    say("error: " + " ".join(harmless(message).splitlines()))
    return USER_ERROR
