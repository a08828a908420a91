"""BioC JSON: a collection, a list of them, PubTator3's export, or bare documents."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress

import ijson

from keras_orthner.documents import Document
from keras_orthner.formats.bioc import to_document
from keras_orthner.formats.bioc_infons import DEEPEST
from keras_orthner.formats.bioc_writer import to_record
from keras_orthner.formats.source import Notes, Reading

_PIECE_CHARACTERS = 1 << 16  # a whole collection is often one line
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def recognise(head: str) -> bool:
    return _documents_prefix(head) is not None


def _documents_prefix(head: str) -> str | None:
    """Where the documents are, as an ijson prefix. None for other JSON, such as JSON Lines."""
    if not head.lstrip().startswith(("{", "[")):
        return None
    outer, depth = ("item", -1) if head.lstrip().startswith("[") else ("", 0)
    found = None
    with suppress(ijson.JSONError, UnicodeError):  # the head ends anywhere
        # Without use_float, an integer of thousands of digits crashes ijson's C code.
        for event, key in ijson.basic_parse(head.encode(), buf_size=256, use_float=True):
            depth += _NESTING.get(event, 0)
            if depth <= 0 and event in ("end_map", "end_array"):
                break
            if depth != 1 or event != "map_key":
                continue
            if key == "text":
                return None
            if key in ("documents", "PubTator3"):
                return f"{outer}.{key}.item".lstrip(".")
            if key == "passages":
                found = outer
    return found


def read(reading: Reading) -> Iterator[Document]:
    prefix = _documents_prefix(reading.head)
    if prefix is None:
        cause = 'this is not BioC JSON: it has no "documents" or "passages"'
        raise reading.error(1, cause, "Give a BioC collection, or the right format with --from")
    parsed = ijson.sendable_list()
    parser = ijson.items_coro(parsed, prefix, multiple_values=True, use_float=True)
    # The parser's memory grows with the square of the depth, so a plainer one goes ahead of it.
    events = ijson.sendable_list()
    scout = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    line = number = depth = 0
    try:
        for line, piece in reading.pieces(_PIECE_CHARACTERS):
            data = piece.encode()
            scout.send(data)
            for event, _ in events:
                depth += _NESTING.get(event, 0)
                if depth > DEEPEST:
                    cause = f"this JSON is nested more than {DEEPEST} levels deep"
                    raise reading.error(line, cause, "Flatten or remove that value")
            events.clear()
            parser.send(data)
            for record in parsed:
                number += 1
                yield to_document(reading, line, record, number)
            parsed.clear()
        parser.close()
    except (ijson.JSONError, UnicodeError) as error:
        cause = f"this is not valid JSON ({str(error).splitlines()[0].rstrip('.')})"
        raise reading.error(line, cause, "Mend it there, or download the file again") from None
    finally:
        for coroutine in (scout, parser):
            with suppress(ijson.JSONError):  # a parser left midway complains when it is freed
                coroutine.close()


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    yield '{"source": "keras-orthner", "date": "", "key": "", "infons": {}, "documents": ['
    separator = "\n"
    for document in documents:
        yield separator + json.dumps(to_record(document, notes), ensure_ascii=False)
        separator = ",\n"
    yield "\n]}\n"
