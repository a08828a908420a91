"""From the paths that a user gave to the files that will be read."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_orthner.errors import FileError
from keras_orthner.formats import brat
from keras_orthner.formats.registry import READABLE, named
from keras_orthner.formats.source import Notes, ReadOptions, Source, suffix_of

_LITTER = re.compile(r"\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$|.*\.conf$")
_ABOUT = re.compile(r"(readme|licen[cs]e|notice|copying)\b", re.IGNORECASE)
_STANDARD_INPUT = Path("stdin")


def find_sources(
    paths: Iterable[str | os.PathLike[str]], options: ReadOptions, notes: Notes
) -> list[Source]:
    """List each file once, in the order given; a folder's by name. "-" is standard input."""
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    found: dict[str | None, tuple[Path | None, Path]] = {}
    for given in paths:
        if given == "-":
            found[None] = (None, _STANDARD_INPUT)
            continue
        root = Path(given)
        if not os.fspath(given) or not root.exists():
            raise FileError(given, None, "there is no such file or folder", "Check the path")
        is_folder = root.is_dir()
        files = [_text_of(file) for file in (_walk(root, options, notes) if is_folder else [root])]
        if not files:
            remedy = "Name the files themselves, or check --from"
            raise FileError(root, None, "no file in this folder has a known extension", remedy)
        for file in files:
            relative = file.relative_to(root) if is_folder else Path(file.name)
            found.setdefault(os.path.realpath(file), (file, relative))
    stems = [stem_of(relative) for _, relative in found.values()]
    uses = Counter(stems)
    return [
        Source(path, relative, _printable(stem if uses[stem] == 1 else str(path or "-")))
        for (path, relative), stem in zip(found.values(), stems, strict=True)
    ]


def refuse_overwriting(output: Path | None, sources: Iterable[Source]) -> None:
    """Raise if the output is one of the inputs, by whatever name."""
    if output is None or not output.is_file():
        return
    written = output.stat()
    for source in sources:
        files = [source.path or 0, *brat.annotation_files(source.path)]
        # os.stat also takes standard input's descriptor.
        if any(os.path.samestat(written, status) for status in map(os.stat, files)):
            raise FileError(output, None, "the output is also an input", "Give another --output")


def _walk(root: Path, options: ReadOptions, notes: Notes) -> Iterator[Path]:
    if options.format:  # any format may be saved as .txt, or with no extension
        wanted = {"", ".txt", *named(options.format, READABLE).suffixes}
    else:
        wanted = {suffix for format in READABLE.values() for suffix in format.suffixes}
    seen = set()
    for folder, folders, names in os.walk(root, onerror=_raise, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:  # a link back up
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _LITTER.match(name))
        for name in sorted(names):
            file = Path(folder, name)
            if _LITTER.match(name):
                continue
            about = _ABOUT.match(name) and not brat.annotation_files(file)
            if suffix_of(file) in wanted and not about:
                yield file
            else:
                notes["files in folders passed over for their name or extension"] += 1


def _raise(error: OSError) -> None:
    raise error


def _text_of(file: Path) -> Path:
    """A standoff file stands for the text beside it."""
    if file.suffix.lower() not in brat.SUFFIXES:
        return file
    text = brat.beside(file, ".txt")
    if text is None:
        cause = f"its text, {file.stem}.txt, is missing"
        raise FileError(file, None, cause, "Put it beside this file")
    return text


def stem_of(relative: Path) -> str:
    """The path without `.gz` and its extension."""
    name = re.sub(r"(?i)\.gz$", "", relative.as_posix())
    return name[: len(name) - len(suffix_of(relative))]


def _printable(name: str) -> str:
    """A file's name need not be Unicode, but an id must be."""
    return os.fsencode(name).decode(errors="backslashreplace")
