"""The standard vocabularies as tables: gzipped, tab-separated, unquoted, grouped by id."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from keras_orthner.formats.files import write_text
from keras_orthner.formats.source import Notes, Reading, ReadOptions, Source, open_source

# The vocabulary's name, which is also its table's, for each label.
VOCABULARIES = {
    "Disease": "disease",
    "Chemical": "chemical",
    "Gene": "gene",
    "Species": "species",
    "CellLine": "cell_line",
}
_REMEDY = "Mend the table, or get it again"


class Row(NamedTuple):
    """One name of a concept. `detail` is a gene's taxon, or a taxon's rank."""

    id: str
    name: str
    kind: str
    detail: str = ""


def table_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.tsv.gz"


def _detail_column(name: str) -> list[str]:
    return {"gene": ["taxon"], "species": ["rank"]}.get(name, [])


def read_vocabulary(path: Path, name: str) -> Iterator[Row]:
    columns = ["id", "name", "kind", *_detail_column(name)]
    return (Row(*cells) for cells in read_columns(path, columns))


def read_successors(folder: Path) -> dict[str, str]:
    """The current id for each retired one, if the folder has a table of them."""
    path = table_path(folder, "xrefs")
    rows = read_columns(path, ["id", "xref", "relation"]) if path.is_file() else ()
    return {old: new for new, old, relation in rows if relation == "old_id"}


def write_vocabulary(path: Path, name: str, rows: Iterable[Row]) -> None:
    header = ["id", "name", "kind", *_detail_column(name)]
    cells = ([" ".join(cell.split()) for cell in row[: len(header)]] for row in rows)
    write_text(path, ("\t".join(row) + "\n" for row in chain([header], cells)))


def read_columns(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    with open_source(Source(path, Path(path.name), path.name), ReadOptions(), Notes()) as reading:
        yield from cells_of(reading, columns)


def cells_of(reading: Reading, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """These columns of each row."""
    lines = reading.lines()
    header = next(lines, (1, ""))[1].split("\t")
    if missing := [column for column in columns if column not in header]:
        raise reading.error(1, f"the header has no column {missing[0]!r}", _REMEDY)
    pick = itemgetter(*map(header.index, columns))
    for number, line in lines:
        cells = line.split("\t")
        if len(cells) == len(header):
            yield pick(cells)
        elif line.strip():
            cause = f"this row has {len(cells)} cells, and the header has {len(header)}"
            raise reading.error(number, cause, _REMEDY)
