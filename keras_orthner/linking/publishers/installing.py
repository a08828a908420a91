"""Downloads, converts and indexes a vocabulary. The old one is used until all that is done."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from keras_orthner.formats.files import write_text
from keras_orthner.linking.learnt import Learnt
from keras_orthner.linking.publishers.catalogue import RECIPES, Release
from keras_orthner.linking.publishers.downloads import Downloads
from keras_orthner.linking.store import index_folder, installed_folder, open_index, stamp
from keras_orthner.linking.tables import VOCABULARIES, table_path, write_vocabulary

_RECORD_FORMAT = 1


def install(names: Iterable[str], say: Callable[[str], None]) -> None:
    from filelock import FileLock

    folder, learnt = installed_folder(), Learnt()
    folder.mkdir(parents=True, exist_ok=True)
    labels = {name: label for label, name in VOCABULARIES.items()}
    with FileLock(folder / "install.lock"):
        for left in folder.glob("download-*"):  # by an installation that was killed
            shutil.rmtree(left)
        with TemporaryDirectory(prefix="download-", dir=folder) as scratch:
            downloads = Downloads(Path(scratch), say)
            for name in names:
                releases: list[Release] = []
                draft, table = table_path(Path(scratch), name), table_path(folder, name)
                write_vocabulary(draft, name, RECIPES[name](downloads, releases))
                open_index(labels[name], draft, learnt, say)
                record = {"format": _RECORD_FORMAT, "releases": [r._asdict() for r in releases]}
                write_text(_record_path(table, stamp(draft)), [json.dumps(record, indent=2)])
                old = stamp(table) if table.is_file() else None
                old_index = index_folder(labels[name], table, learnt) if old else None
                draft.replace(table)
                if old and old_index and old != stamp(table):
                    _record_path(table, old).unlink(missing_ok=True)
                    shutil.rmtree(old_index, ignore_errors=True)
                say(f"Installed {name}.")


def releases_of(table: Path) -> list[Release]:
    """What the table was made from, if `install` made it."""
    path = _record_path(table, stamp(table))
    releases = json.loads(path.read_bytes())["releases"] if path.is_file() else []
    return [Release(**release) for release in releases]


def _record_path(table: Path, its_stamp: str) -> Path:
    return table.with_name(f"{table.name.partition('.')[0]}-{its_stamp}.json")
