"""Hugging Face's token classification: a list of tokens and a list of tags in each record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from keras_orthner.documents import Document
from keras_orthner.formats import conll, conll_writer
from keras_orthner.formats.building import brief
from keras_orthner.formats.json_records import Record, as_lines, from_document, key_of
from keras_orthner.formats.source import Notes, Reading

TOKENS = ("tokens", "words")
TAGS = ("ner_tags", "ner", "tags", "labels", "label", "ner_labels", "bio_tags")


def is_sentence(record: Record) -> bool:
    tokens, tags = _keys(record)
    if tokens is None or key_of(record, "text") not in record:
        return tokens is not None
    # Beside a text, a list of another length or kind may be the classes of the whole.
    return tags is not None and len(record[tags]) == len(record[tokens]) and _are_tags(record[tags])


def _keys(record: Record) -> tuple[str | None, str | None]:
    """The keys of the tokens and of the tags."""
    flat = [key for key in (*TOKENS, *TAGS) if _is_flat(record.get(key))]
    tokens = (key for key in flat if key in TOKENS and all(type(x) is str for x in record[key]))
    return next(tokens, None), next((key for key in flat if key in TAGS), None)


def _is_flat(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)


def _are_tags(tags: list[Any]) -> bool:
    return all(type(tag) is int or (type(tag) is str and conll.TAG.fullmatch(tag)) for tag in tags)


def from_sentence(reading: Reading, line: int, record: Record) -> Record:
    """The text is the tokens joined by spaces, unless the record has one that holds them."""
    tokens_key, tags_key = _keys(record)
    assert tokens_key
    text, options = record.get(key_of(record, "text")), reading.options
    numbered = tags_key and any(type(tag) is int for tag in record[tags_key])
    if options.text_columns or (text and numbered and not (options.tag_names or options.annotated)):
        if tags_key and not options.ignore_mentions:
            reading.notes[f"records whose tags in {tags_key!r} were kept as metadata"] += 1
        return record
    tokens, tags = record.pop(tokens_key), record.pop(tags_key) if tags_key else None
    tags = (
        None if tags is None or options.ignore_mentions else [_name(reading, line, t) for t in tags]
    )
    if tags is not None and len(tags) != len(tokens):
        cause = f"there are {len(tokens)} tokens and {len(tags)} tags"
        raise reading.error(line, cause, "Give each token one tag")
    sentence = list(zip(tokens, tags or ["O"] * len(tokens), strict=True))
    made = from_document(conll.to_document("", [sentence], reading.notes))
    del made["id"]
    if isinstance(text, str) and not _move_into(text, made):
        reading.notes["texts that do not hold their tokens, replaced by the tokens"] += 1
    if tags is None:
        del made["entities"]
    record.pop(key_of(record, "text"), None)
    return {**record, **made}


def _name(reading: Reading, line: int, tag: Any) -> str:
    names = reading.options.tag_names
    if type(tag) is int or (isinstance(tag, str) and tag.isdecimal() and len(tag) < 9):
        if not 0 <= int(tag) < len(names):
            cause = f"the tag {tag} has no name" if names else "the tags are numbers, with no names"
            remedy = "List every name from 0 up, as in --tag-names O,B-Disease,I-Disease"
            raise reading.error(line, cause, remedy)
        tag = names[int(tag)]
    if not isinstance(tag, str) or not conll.TAG.fullmatch(tag):
        remedy = "Write tags such as O, B-Disease and I-Disease"
        raise reading.error(line, f"{brief(tag)} is not a tag", remedy)
    return tag


def _move_into(text: str, made: Record) -> bool:
    """Move the spans from the joined tokens to the text, if it has every token in order."""
    starts, ends, at = {}, {}, 0
    for start, end in made.get("tokens", ()):
        at = text.find(made["text"][start:end], at)
        if at < 0:
            return False
        starts[start] = at
        ends[end] = at = at + end - start
    made["text"] = text
    made["tokens"] = list(zip(starts.values(), ends.values(), strict=True))
    made["entities"] = [[starts[m["start"]], ends[m["end"]], m["label"]] for m in made["entities"]]
    made.pop("passages", None)
    return True


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    return as_lines(record for document in documents for record in _sentences(document, notes))


def _sentences(document: Document, notes: Notes) -> Iterator[Record]:
    """The sentences, tokens and tags are those of CoNLL."""
    lost = Notes()
    written = "".join(conll_writer.render([document], lost))
    del lost["ids that the output format cannot hold"]
    notes.update({phrase.replace("CoNLL", "tokens"): count for phrase, count in lost.items()})
    blocks = written.removeprefix(f"{conll.DOCUMENT_START}\tO\n\n").split("\n\n")[:-1]
    for number, block in enumerate(blocks, start=1):
        tokens, tags = zip(*(row.split("\t") for row in block.split("\n")), strict=True)
        id = document.id if len(blocks) == 1 else f"{document.id}-{number}"
        yield {"id": id, "tokens": tokens, "ner_tags": tags}
