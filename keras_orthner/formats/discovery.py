"""From the paths that a user gave to the files that will be read."""

from __future__ import annotations

import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from keras_orthner.errors import FileError
from keras_orthner.formats import archives, brat
from keras_orthner.formats.names import ABOUT, LITTER, printable, stem_of
from keras_orthner.formats.registry import suffixes_to_read
from keras_orthner.formats.source import Notes, ReadOptions, Source, suffix_of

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
        Source(path, relative, printable(stem if uses[stem] == 1 else str(path or "-")))
        for (path, relative), stem in zip(found.values(), stems, strict=True)
    ]


def refuse_overwriting(output: Path | None, sources: Iterable[Source]) -> None:
    """Raise if the output is one of the inputs, by whatever name."""
    if output is None or not output.is_file():
        return
    if _source_among(sources, [output.stat()]):
        raise FileError(output, None, "the output is also an input", "Give another --output")


def refuse_redirection(sources: Iterable[Source]) -> None:
    """Raise if standard output goes to an input, which would then never end."""
    if source := _source_among(sources, _regular_files(1)):
        cause = "this input is also where standard output goes"
        raise FileError(str(source), None, cause, "Redirect to a file that is not an input")


def _source_among(sources: Iterable[Source], files: list[os.stat_result]) -> Source | None:
    for source in sources if files else ():
        # os.stat also takes standard input's descriptor.
        parts = [source.path or 0, *brat.annotation_files(source.path)]
        if any(_is_among(part, files) for part in parts):
            return source
    return None


def _regular_files(*descriptors: int) -> list[os.stat_result]:
    found = []
    for descriptor in descriptors:
        with suppress(OSError):
            found.append(os.fstat(descriptor))
    return [status for status in found if stat.S_ISREG(status.st_mode)]


def _is_among(file: Path | int, files: list[os.stat_result]) -> bool:
    with suppress(OSError):  # a broken link is reported when it is read
        return any(os.path.samestat(os.stat(file), other) for other in files)  # noqa: PTH116
    return False


def _walk(root: Path, options: ReadOptions, notes: Notes) -> Iterator[Path]:
    wanted = suffixes_to_read(options)
    if not options.annotated:  # a corpus often lies beside the archive that it came in
        wanted.update(archives.SUFFIXES)
    redirected = _regular_files(1, 2)
    seen = set()
    for folder, folders, names in os.walk(root, onerror=_raise, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:  # a link back up
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not LITTER.match(name))
        for name in sorted(names):
            file = Path(folder, name)
            if LITTER.match(name):
                continue
            about = ABOUT.match(name) and not brat.annotation_files(file)
            if suffix_of(file) not in wanted or about:
                notes["files in folders passed over for their name or extension"] += 1
            elif _is_among(file, redirected):
                notes["files in folders passed over for being this command's output"] += 1
            else:
                yield file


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
