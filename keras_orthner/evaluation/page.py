"""An evaluation as one self-contained page: its tables, then gold beside predicted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from keras_orthner.documents import Document, Entity
from keras_orthner.evaluation.alignment import Kind, Outcome
from keras_orthner.evaluation.results import Evaluation
from keras_orthner.evaluation.tables import Table, describe, error_tables, score_tables
from keras_orthner.formats.drawing import counted, escape
from keras_orthner.formats.page import HEAD, drawn

_HUES: dict[Kind, int] = {
    "correct": 150,
    "missed": 0,
    "spurious": 315,
    "boundary": 42,
    "label": 235,
}
_STYLE = """body { max-width: 76rem; }
h1 { display: block; margin: 1rem 0 0; font-size: 1.4rem; }
h3 { margin: 0; font-size: .75rem; opacity: .7; }
.title { font-size: 1rem; }
.tables { display: flex; flex-wrap: wrap; align-items: start; gap: 0 3rem; }
.tables div { max-width: 100%; overflow-x: auto; }
table { border-collapse: collapse; margin: 1rem 0; font-size: .9rem; overflow-wrap: normal; }
caption { font-weight: 600; text-align: left; white-space: nowrap; }
th, td { padding: 0 1rem 0 0; border-bottom: 1px solid #8884; text-align: left; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
article { display: grid; grid-template-columns: 1fr 1fr; gap: 0 2rem; }
article h2 { grid-column: 1 / -1; border-top: 1px solid #8884; }
main:has(input:checked) .faultless { display: none; }
"""


def render_page(
    evaluation: Evaluation, system: Mapping[str, str], more_tables: Iterable[Table] = ()
) -> Iterator[str]:
    yield HEAD.replace(">Mentions<", ">Evaluation<").replace("</style>", f"{_STYLE}</style>")
    yield "<h1>Evaluation</h1>\n"
    for line in describe(evaluation, system):
        yield f"<p>{escape(line)}</p>\n"
    yield '<div class="tables">\n'
    yield from map(_table, (*score_tables(evaluation), *error_tables(evaluation), *more_tables))
    yield "</div>\n"
    faulty = sum(not _faultless(outcomes) for _, outcomes in evaluation.documents)
    legend = "".join(f'<mark style="--hue:{hue}">{kind}</mark>' for kind, hue in _HUES.items())
    choice = f'<input type="checkbox"> Show only the {counted(faulty, "document")} with errors'
    yield f"<header>{legend}<label>{choice}</label></header>\n"
    for document, outcomes in evaluation.documents:
        yield _article(document, outcomes)
    yield "</main>\n</body>\n</html>\n"


def _table(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        classes = ("number" if column in table.numeric else "text" for column in range(len(cells)))
        pairs = zip(classes, map(escape, cells), strict=True)
        return "<tr>" + "".join(f'<{tag} class="{name}">{cell}</{tag}>' for name, cell in pairs)

    headings, *body = table.rows
    rows = "\n".join([row(headings, "th"), *(row(cells, "td") for cells in body)])
    return f"<div><table><caption>{table.title}</caption>\n{rows}</table></div>\n"


def _article(document: Document, outcomes: list[Outcome]) -> str:
    sides = ""
    hues: dict[str, int] = {}

    def look(_: str, entity: Entity) -> str:
        return f'style="--hue:{hues[entity.label]}"'

    for heading, side in (("Gold", "gold"), ("Predicted", "predicted")):
        entities = []
        for outcome in outcomes:
            if entity := getattr(outcome, side):
                # The caption names the error too, for those who cannot tell the colours apart.
                caption = entity.label + ("" if outcome.kind == "correct" else f" ({outcome.kind})")
                entities.append(entity._replace(label=caption))
                hues[caption] = _HUES[outcome.kind]
        text = drawn(replace(document, entities=tuple(entities)), look, 4)
        sides += f"<section><h3>{heading}</h3>{text}</section>"
    state = "faultless" if _faultless(outcomes) else "faulty"
    return f'<article class="{state}"><h2>{escape(document.id)}</h2>{sides}</article>\n'


def _faultless(outcomes: list[Outcome]) -> bool:
    return all(outcome.kind == "correct" for outcome in outcomes)
