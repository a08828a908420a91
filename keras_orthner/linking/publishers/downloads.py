"""Publishers' files, fetched into a scratch folder. They change in place, so none is pinned."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from email.utils import parsedate_to_datetime
from pathlib import Path

from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.formats.source import Notes, Reading, ReadOptions, Source, open_source

_MIRROR = "ORTHNER_MIRROR"
_TIMEOUT_SECONDS = 60


class Downloads:
    """Fetches each file once, however many vocabularies need it."""

    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        self._folder, self._say = folder, say
        self._origins: dict[Path, tuple[str, str]] = {}

    def fetch(self, *addresses: str) -> Path:
        """The file at the first of the addresses that has one."""
        import requests

        mirror = os.environ.get(_MIRROR)
        for address in addresses:
            path = self._folder / address.rpartition("/")[2]
            url = f"{mirror.rstrip('/')}/vocabularies/{path.name}" if mirror else address
            try:
                if path in self._origins or self._save(url, path):
                    return path
                cause = "the server has no such file"
            except requests.HTTPError as error:
                cause = f"the server answered {getattr(error.response, 'status_code', 'badly')}"
                break
            except requests.RequestException:
                cause = "the connection failed"
                break
        remedy = f"Check the network and {_MIRROR}" if mirror else "Check the network"
        raise OrthnerError(f"Could not download {url}: {cause}. {remedy}, or try again later.")

    def date_of(self, path: Path) -> str:
        """For files that have no version of their own."""
        return self._origins[path][1]

    @contextmanager
    def reading(self, path: Path) -> Iterator[Reading]:
        """A fault is reported at the file's address, as the file will be gone."""
        try:
            with open_source(Source(path, Path(path.name), path.name), ReadOptions(), Notes()) as r:
                yield r
        except FileError as error:
            remedy = "Try again later, and report it if the publisher's format has changed"
            raise FileError(self._origins[path][0], error.line, error.cause, remedy) from None

    def _save(self, url: str, path: Path) -> bool:
        import requests
        from tqdm import tqdm

        with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            # A server or a proxy may answer for a missing file with a page.
            is_page = response.ok and "text/html" in response.headers.get("content-type", "")
            if response.status_code == 404 or is_page:
                return False
            response.raise_for_status()
            self._say(f"Downloading {url}")
            size = int(response.headers.get("content-length", 0))
            bar = tqdm(
                total=size or None, unit="B", unit_scale=True, disable=not sys.stderr.isatty()
            )
            with bar, path.open("wb") as file:
                for chunk in response.iter_content(1 << 20):
                    bar.update(file.write(chunk))
            if response.raw.tell() < size:  # which older releases of urllib3 let pass
                raise requests.ConnectionError
            modified = response.headers.get("last-modified")
        day = parsedate_to_datetime(modified).date() if modified else date.today()
        self._origins[path] = url, day.isoformat()
        return True
