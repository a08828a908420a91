"""The files of the public corpora: from the user's folder or the cache, always checked by hash."""

from __future__ import annotations

import gzip
import hashlib
import logging
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

from keras_orthner.errors import FileError, OrthnerError

_MIRROR = "ORTHNER_MIRROR"
# Where the publisher's file differs from the copy that is pinned: its bytes, then the copy's.
_CORRECTIONS = {
    "ncbi/NCBItrainset_corpus.txt": (b"seizures   plus  \t", b'seizures " plus "  \t'),
}


@dataclass(frozen=True, slots=True)
class PinnedFile:
    """`name` is its path in the cache, on a mirror, and in the folder that `variable` names."""

    name: str
    url: str
    sha256: str
    variable: str


def pinned_file(name: str, url: str, variable: str = "ORTHNER_DATA") -> PinnedFile:
    lines = (Path(__file__).parents[1] / "corpora.sha256").read_text(encoding="utf-8").splitlines()
    hashes = {listed: sha256 for sha256, listed in map(str.split, lines)}
    return PinnedFile(name, url, hashes[name], variable)


def fetch(file: PinnedFile) -> Path:
    """Return the path of the file, downloading it unless the user has named a folder."""
    folder = os.environ.get(file.variable)
    return _find(file, Path(folder).expanduser()) if folder else _download(file)


def _find(file: PinnedFile, folder: Path) -> Path:
    plain, packed = folder / file.name, folder / f"{file.name}.gz"
    path = packed if packed.is_file() and not plain.is_file() else plain
    if not path.is_file():
        remedy = f"Point {file.variable} at the folder that holds {file.name}, or unset it"
        raise FileError(path, None, "there is no such file", f"{remedy} to download the corpus")
    remedy = f"Replace it with {file.url}, or unset {file.variable} to download the corpus"
    try:
        content = gzip.decompress(path.read_bytes()) if path is packed else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(path, None, "it is not a whole gzip file", remedy) from error
    if file.name in _CORRECTIONS:
        content = content.replace(*_CORRECTIONS[file.name], 1)
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise FileError(path, None, "its SHA-256 hash is not the published file's", remedy)
    return path


def _download(file: PinnedFile) -> Path:
    import pooch
    import requests

    mirror = os.environ.get(_MIRROR)
    url = f"{mirror.rstrip('/')}/{file.name}" if mirror else file.url
    target = Path(pooch.os_cache("keras-orthner"), "corpora", file.name)
    by_hand = f"or set {file.variable} to a folder that holds {file.name}"
    pooch.get_logger().setLevel(logging.WARNING)  # an error must be the only line
    try:
        pooch.retrieve(
            url,
            f"sha256:{file.sha256}",
            fname=target.name,
            path=target.parent,
            downloader=pooch.HTTPDownloader(timeout=30),
        )
    except requests.HTTPError as error:
        cause = f"the server answered {getattr(error.response, 'status_code', 'with an error')}"
        remedy = f"Check {_MIRROR}" if mirror else "Try again later"
    except requests.RequestException:
        cause = "the connection failed"
        remedy = f"Check the network and {_MIRROR}" if mirror else "Check the network"
    except ValueError:  # how pooch reports a wrong hash, after deleting the download
        cause, remedy = "its SHA-256 hash is not the published file's", "Try again"
    except OSError as error:
        cause = f"{target.parent} cannot be written"
        remedy = f"Make it a folder with room that you may write to ({type(error).__name__})"
    else:
        return target
    raise OrthnerError(f"Could not download {url}: {cause}. {remedy}, {by_hand}.")
