"""Gilda's Grounder, built from one of our vocabulary tables."""

from __future__ import annotations

import csv
import gzip

from benchmarks.workers.protocol import answer

_STATUSES = {"preferred": "name", "related": "former_name"}  # which Gilda ranks first and last


def measure(table: str, names: list[str]) -> dict[str, object]:
    """The best id for each name that has one."""
    import gilda
    from gilda.process import normalize

    terms = []
    with gzip.open(table, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            text, status = row["name"], _STATUSES.get(row["kind"], "synonym")
            if (plain := normalize(text)).strip():
                terms.append(gilda.Term(plain, text, *row["id"].split(":"), text, status, "table"))
    grounder = gilda.Grounder(terms, namespace_priority=["MESH", "OMIM"])
    best = {name: grounder.ground_best(name) for name in names}
    ids = {name: f"{match.term.db}:{match.term.id}" for name, match in best.items() if match}
    return {"version": gilda.__version__, "ids": ids}


if __name__ == "__main__":
    answer(measure)
