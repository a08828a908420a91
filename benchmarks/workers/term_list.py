"""Writes a term list of real names, from the linker's vocabularies."""

from __future__ import annotations

from itertools import chain, islice

from benchmarks.workers.protocol import answer
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.files import write_text
from keras_orthner.linking.store import find_tables, named_folder
from keras_orthner.linking.tables import VOCABULARIES, read_vocabulary


def measure(path: str, names: int) -> dict[str, int]:
    """Diseases, chemicals and genes come first, since those are what abstracts often name."""
    rows = (
        f"{row.name}\t{label}\t{row.id}\n"
        for label, table in find_tables(named_folder()).items()
        for row in read_vocabulary(table, VOCABULARIES[label])
        if any(map(str.isalnum, row.name))
    )
    if len(chosen := list(islice(rows, names))) < names:
        raise OrthnerError(
            f"The vocabularies have {len(chosen):,} names. "
            "Run `orthner vocabularies install`, or lower --names."
        )
    write_text(path, chain(["name\tlabel\tid\n"], chosen))
    return {}


if __name__ == "__main__":
    answer(measure)
