"""The members of tar and zip archives, as streams. Nothing is unpacked to disk."""

from __future__ import annotations

import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from keras_orthner.documents import Document
from keras_orthner.errors import OrthnerError
from keras_orthner.formats import brat, jats, workbook
from keras_orthner.formats.names import ABOUT, LITTER, printable, stem_of
from keras_orthner.formats.source import Reading, Source, open_stream, suffix_of

SUFFIXES = (".tar", ".tgz", ".zip")
_PASSED_OVER = "files in archives passed over for their name or extension"
_ARTICLE_FOLDER = re.compile(r"PMC\d+(\.\d+)?")
_ENCRYPTED_OR_PATCHED = 0x61
_UNPACK = "Unpack it, and give the folder"


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None  # None for a link or a device


def is_archive(reading: Reading) -> bool:
    return _is_tar(reading.magic) or (
        reading.magic.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not workbook.is_office(reading)
    )


def _is_tar(magic: bytes) -> bool:
    return magic[257:263] in (b"ustar\0", b"ustar ") and b"\0" in magic[:257]


def documents(
    archive: Reading, suffixes: Collection[str], read: Callable[[Reading], Iterator[Document]]
) -> Iterator[Document]:
    """Read, in the archive's order, each member that a folder would give."""
    unpacked = given = 0
    with _damage_reported(archive):
        for member in _tar(archive) if _is_tar(archive.magic) else _zip(archive):
            unpacked += member.size
            archive.check_unpacked(unpacked)
            path = Path(printable(member.name).replace("\\", "/").lstrip("/"))
            if any(LITTER.match(part) for part in path.parts if part != ".."):
                continue
            suffix = suffix_of(path)
            if suffix in brat.SUFFIXES:  # its text may come at any distance before or after it
                raise archive.error(None, "brat files cannot be read from an archive", _UNPACK)
            # PMC puts an article's supplements, of every format, in the article's folder.
            in_package = _ARTICLE_FOLDER.fullmatch(path.parent.name)
            wanted = suffix in suffixes and (not in_package or suffix in (".nxml", ".xml"))
            if member.open is None or not wanted or ABOUT.match(path.name):
                archive.notes[_PASSED_OVER] += 1
                continue
            name = f"{archive.source.name}/{stem_of(path)}"
            source = Source(None, path, name, archive=str(archive.source))
            with open_stream(source, member.open(), archive.options, archive.notes) as reading:
                if is_archive(reading) or (in_package and not _is_article(reading)):
                    archive.notes[_PASSED_OVER] += 1
                    continue
                given += 1
                yield from read(reading)
    if not given:
        raise archive.error(None, "no file in this archive has a known extension", _UNPACK)


def _is_article(reading: Reading) -> bool:
    return suffix_of(reading.source.relative) == ".nxml" or jats.recognise(reading.head)


@contextmanager
def _damage_reported(archive: Reading) -> Iterator[None]:
    try:
        yield
    except OrthnerError:
        raise
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, ValueError) as error:
        cause = f"the archive is cut short or damaged ({error})"
        raise archive.error(None, cause, "Download or copy it again") from None


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a cut or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None


def _tar(archive: Reading) -> Iterator[_Member]:
    with tarfile.open(fileobj=archive.binary, mode="r|", tarinfo=_CheckedHeader) as tar:
        while member := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]  # it would remember them all
            if member.size < 0:
                raise tarfile.ReadError("a negative size")
            if not member.isdir():
                opener = partial(tar.extractfile, member) if member.isfile() else None
                yield _Member(member.name, member.size, opener)
        # Reading to the end also checks gzip's checksum.
        while rest := tar.fileobj.read(1 << 16):
            if rest.strip(b"\0"):
                raise tarfile.ReadError("data follows its end")


def _zip(archive: Reading) -> Iterator[_Member]:
    def opened(member: zipfile.ZipInfo) -> IO[bytes]:
        # The other methods are rare, and zipfile unpacks them with no bound on memory.
        if member.flag_bits & _ENCRYPTED_OR_PATCHED or member.compress_type not in (
            0,
            zipfile.ZIP_DEFLATED,
        ):
            cause = f"{member.filename} is encrypted, or compressed by another method than Deflate"
            raise archive.error(None, cause, _UNPACK)
        return packed.open(member)

    try:
        with archive.seekable() as file, zipfile.ZipFile(file) as packed:
            archive.check_unpacked(sum(member.file_size for member in packed.infolist()))
            for member in packed.infolist():
                if member.header_offset < 0:
                    raise zipfile.BadZipFile("a member lies before its start")
                if not member.filename.endswith("/"):
                    is_link = member.external_attr >> 28 == 0o12
                    opener = None if is_link else partial(opened, member)
                    yield _Member(member.filename, member.file_size, opener)
    except NotImplementedError as error:
        raise archive.error(None, f"this kind of zip cannot be read ({error})", _UNPACK) from None
