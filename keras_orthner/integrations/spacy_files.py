"""The user's own files that a saved spaCy pipeline takes along."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from keras_orthner.errors import FileError, OrthnerError
from keras_orthner.stored import PRETRAINED, find_export

FORMAT_VERSION = 1
_CONTENTS = "contents.json"


class Files(NamedTuple):
    """No `model` means the pretrained one. A vocabulary is `FILE` or `LABEL=FILE`."""

    model: str | None
    terms: list[str]
    vocabularies: list[str]

    def resolved(self) -> Files:
        """With whole paths, and one version of the model."""
        export = find_export(self.model).resolve()
        return Files(
            None if export.is_relative_to(PRETRAINED.resolve()) else str(export),
            [str(Path(path).expanduser().absolute()) for path in self.terms],
            [_labelled(label, path.absolute()) for label, path in _vocabularies(self)],
        )


def save(files: Files, configured: Files, folder: Path) -> None:
    """Copy the files to `folder`, which may be the one that they lie in now."""
    files = files.resolved()
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists() and any(folder.iterdir()) and not (folder / _CONTENTS).exists():
        raise OrthnerError(f"{folder} holds other files. Save the pipeline somewhere else.")
    with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()

        def copy(path: Path, kind: str, number: int) -> str:
            name = Path(kind, str(number), path.name)  # its suffix tells its format
            (draft / name).parent.mkdir(parents=True)
            if not path.is_file():
                raise FileError(path, None, "there is no such file", "Check the component's config")
            shutil.copyfile(path, draft / name)
            return name.as_posix()

        if files.model:
            shutil.copytree(files.model, draft / "model")
        contents = {
            "format_version": FORMAT_VERSION,
            "configured": configured._asdict(),
            "model": files.model and "model",
            "terms": [copy(Path(path), "terms", n) for n, path in enumerate(files.terms, 1)],
            "vocabularies": [
                [label, copy(path, "vocabularies", n)]
                for n, (label, path) in enumerate(_vocabularies(files), 1)
            ],
        }
        (draft / _CONTENTS).write_text(json.dumps(contents, indent=2), encoding="utf-8")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)


def load(configured: Files, folder: Path) -> Files:
    """The copies in `folder`, but for a setting that `spacy.load(config=...)` has changed."""
    folder = folder.absolute()
    try:
        contents = json.loads((folder / _CONTENTS).read_bytes())
        if (version := contents["format_version"]) > FORMAT_VERSION:
            raise OrthnerError(
                f"{folder} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade keras-orthner."
            )
        copies = Files(
            contents["model"] and str(folder / contents["model"]),
            [str(folder / name) for name in contents["terms"]],
            [_labelled(label, folder / name) for label, name in contents["vocabularies"]],
        )
        saved = Files(**contents["configured"])
    except (FileNotFoundError, json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise OrthnerError(
            f"{folder} is damaged or incomplete ({type(error).__name__} on reading {_CONTENTS}). "
            "Copy or save the pipeline again."
        ) from error
    settings = zip(copies, saved, configured, strict=True)
    return Files._make(copy if then == now else now for copy, then, now in settings)


def _vocabularies(files: Files) -> list[tuple[str, Path]]:
    if not files.vocabularies:
        return []
    from keras_orthner.linking.own import parse_own_files

    return [(file.label, file.path) for file in parse_own_files(files.vocabularies)]


def _labelled(label: str, path: Path) -> str:
    return f"{label}={path}" if label else str(path)
