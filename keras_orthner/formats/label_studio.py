"""Label Studio: its JSON and JSON-MIN exports in, and tasks with predictions out."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.formats.building import RELATIONS, brief, spells
from keras_orthner.formats.json_mentions import is_offset
from keras_orthner.formats.json_records import Record, as_array, from_document, key_of
from keras_orthner.formats.losses import count_lost
from keras_orthner.formats.source import Notes, Reading

_ID = "document_id"  # JSON-MIN overwrites "id" with the task's number
_EDGES = ("start", "end")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


def is_task(reading: Reading, record: Record) -> bool:
    """A task has its text in `data`."""
    text, *_ = reading.options.text_columns or ["text"]
    return isinstance(record.get("data"), dict) and key_of(record, text) not in record


def is_minimal(record: Record) -> bool:
    """JSON-MIN has the spans under the name of the project's Labels tag, whatever that is."""
    annotated = "annotation_id" in record and "annotator" in record
    return annotated or any(map(_holds_spans, record.values()))


def _holds_spans(value: Any) -> bool:
    match value:
        case [{"start": _, "end": _, "labels": list()}, *_]:
            return True
    return False


def from_minimal(reading: Reading, line: int, record: Record) -> Record | None:
    spans = [span for key in list(record) if _holds_spans(record[key]) for span in record.pop(key)]
    for key in _BOOKKEEPING:
        record.pop(key, None)
    return _record(reading, line, record, [{"value": span} for span in spans])


def from_task(reading: Reading, line: int, task: Record) -> Record | None:
    record = dict(task["data"])
    if "id" in task and "id" not in record:
        record["id"] = task["id"]
    made = _objects(reading, line, task.get("annotations") or task.get("completions"))
    if kept := [one for one in made if not one.get("was_cancelled") and not one.get("skipped")]:
        if len(kept) > 1:
            reading.notes["tasks with several annotations, of which one was read"] += 1
        chosen = max(reversed(kept), key=_authority)
    elif made:
        reading.notes["tasks that annotators skipped, left out"] += 1
        return None
    elif reading.options.annotated:  # a model must not learn from its own predictions as gold
        reading.notes["tasks that nobody has annotated, left out"] += 1
        return None
    elif reading.options.ignore_mentions:
        chosen = {}
    elif predictions := [one for one in _listed(task.get("predictions")) if isinstance(one, dict)]:
        reading.notes["tasks that nobody has annotated, read with their predictions"] += 1
        chosen = predictions[-1]
    else:
        reading.notes["tasks that nobody has annotated, read with no mentions"] += 1
        chosen = {}
    results = _objects(reading, line, chosen.get("result"))
    if kept:  # a span that a person let stand is gold, though it keeps its score
        results = [{**result, "score": None} for result in results]
    return _record(reading, line, record, results)


def _authority(annotation: Record) -> tuple[bool, str]:
    return bool(annotation.get("ground_truth")), str(annotation.get("updated_at") or "")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _objects(reading: Reading, line: int, value: Any) -> list[Record]:
    if value and not (isinstance(value, list) and all(isinstance(one, dict) for one in value)):
        cause = f"{brief(value)} is not a list of Label Studio's annotations or results"
        raise reading.error(line, cause, "Export the project again as JSON")
    return value or []


def _record(reading: Reading, line: int, record: Record, results: list[Record]) -> Record:
    if _ID in record and not reading.options.id_column:
        record["id"] = record.pop(_ID)
    if not reading.options.text_columns and key_of(record, "text") not in record:
        texts = [key for key, value in record.items() if isinstance(value, str) and key != "id"]
        if len(texts) == 1:
            record["text"] = record.pop(texts[0])
    keys = [key_of(record, name) for name in reading.options.text_columns or ["text"]]
    starts, start = {}, 0
    for key in keys:  # as join_passages will place them
        if isinstance(text := record.get(key), str) and text:
            starts[key] = start
            start += len(text) + 1
    spans: dict[str, list[Record]] = {key: [] for key in keys}
    for result in results:
        target = result.get("to_name")
        key = target if isinstance(target, str) and isinstance(record.get(target), str) else keys[0]
        if key in spans:
            spans[key] += _spans(reading, result)
        else:
            reading.notes[f"results for {brief(key)}, which is not the text, left out"] += 1
    record["entities"] = []
    for key, found in spans.items():
        # A bad offset is left for the reader of mentions to report.
        if key in starts and all(is_offset(span[edge]) for span in found for edge in _EDGES):
            found = [span | {edge: int(span[edge]) for edge in _EDGES} for span in found]
            found = _fitted(reading, record[key], found)
            found = [span | {edge: span[edge] + starts[key] for edge in _EDGES} for span in found]
        record["entities"] += found
    return record


def _spans(reading: Reading, result: Record) -> list[Record]:
    value: Any = result.get("value")
    match value:
        case {"startOffset": _}:  # in HTML or a dialogue, where start names an element
            pass
        case {"start": start, "end": end, "labels": [_, *_] as labels}:
            span = {"start": start, "end": end, "text": value.get("text")}
            return [{**span, "label": label, "score": result.get("score")} for label in labels]
    relation = result.get("type") == "relation"
    reading.notes[RELATIONS if relation else "results that are no labelled span, left out"] += 1
    return []


def _fitted(reading: Reading, text: str, spans: list[Record]) -> list[Record]:
    """Some versions count UTF-16 units, or CRLF as one. Follow, if every span then fits."""
    if "\n" in text and "\\n" not in text:  # it quotes a line break as a backslash and an n
        for span in spans:
            if isinstance(span["text"], str):
                span["text"] = span["text"].replace("\\n", "\n")
    if _fit(text, spans):
        return spans
    doubled = [match.start() + index for index, match in enumerate(_ASTRAL.finditer(text))]
    halved = [match.start() - index for index, match in enumerate(re.finditer("\r\n", text))]
    for places, step in ((doubled, -1), (halved, 1)):
        moved = [
            span | {edge: span[edge] + step * bisect_left(places, span[edge]) for edge in _EDGES}
            for span in spans
        ]
        if _fit(text, moved):
            reading.notes["documents whose offsets were moved to count code points"] += 1
            return moved
    return spans


def _fit(text: str, spans: list[Record]) -> bool:
    return all(
        spells(text, [(span["start"], span["end"])], span["text"])
        for span in spans
        if isinstance(span["text"], str)
    )


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    return as_array(_task(document, notes) for document in documents)


def _task(document: Document, notes: Notes) -> Record:
    """`label` and `text` are the tags' names in Label Studio's template for named entities."""
    count_lost(document, notes, "concepts")
    data = from_document(document)
    data[_ID] = data.pop("id")
    results = []
    for number, mention in enumerate(data.pop("entities"), start=1):
        value = {key: mention[key] for key in ("start", "end", "text")}
        result = {"id": f"m{number}", "from_name": "label", "to_name": "text", "type": "labels"}
        score = {"score": mention["score"]} if "score" in mention else {}
        results.append({**result, "value": {**value, "labels": [mention["label"]]}, **score})
    prediction: Record = {"model_version": "keras-orthner", "result": results}
    if scores := [entity.score for entity in document.entities if entity.score is not None]:
        prediction["score"] = min(scores)  # sorting by it puts the most doubtful task first
    return {"data": data, "predictions": [prediction]}
