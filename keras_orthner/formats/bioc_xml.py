"""BioC XML."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lxml import etree

from keras_orthner.documents import Document
from keras_orthner.formats.bioc import to_document
from keras_orthner.formats.bioc_infons import Record
from keras_orthner.formats.bioc_writer import to_record
from keras_orthner.formats.markup import Element, records, root_name, verbatim
from keras_orthner.formats.source import Notes, Reading

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LISTS = ("passage", "sentence", "annotation", "relation")


def recognise(head: str) -> bool:
    return root_name(head) == "collection"


def read(reading: Reading) -> Iterator[Document]:
    for number, element in enumerate(records(reading, ("collection",), "document"), start=1):
        yield to_document(reading, element.sourceline, _record(element), number)


def _record(element: Element) -> Record:
    record: Record = {"line": element.sourceline, "infons": {}, "locations": [], "passages": []}
    for child in element:
        if child.tag == "infon":
            record["infons"][child.get("key", "")] = verbatim(child)
        elif child.tag == "location":
            record["locations"].append(dict(child.attrib))
        elif child.tag in _LISTS:
            record.setdefault(child.tag + "s", []).append(_record(child))
        elif child.tag == "text":
            record["text"] = verbatim(child)
        elif child.tag in ("id", "offset"):
            record[child.tag] = verbatim(child).strip()
    return record


def render(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
        "<collection>\n<source>keras-orthner</source>\n<date/>\n<key/>\n"
    )
    for document in documents:
        meta = (part for item in document.meta.items() for part in item if isinstance(part, str))
        if unfit := len(NOT_IN_XML.findall("".join((document.id, document.text, *meta)))):
            notes["characters that XML cannot hold, written as spaces"] += unfit
        record = to_record(document, notes)
        root = etree.Element("document")
        _add(root, "id", record["id"])
        _add_infons(root, record)
        for passage in record["passages"]:
            _add_passage(root, passage)
        yield etree.tostring(root, encoding="unicode", pretty_print=True)
    yield "</collection>\n"


def _add_passage(document: Element, record: Record) -> None:
    passage = etree.SubElement(document, "passage")
    _add_infons(passage, record)
    _add(passage, "offset", str(record["offset"]))
    _add(passage, "text", record["text"])
    for item in record["annotations"]:
        annotation = etree.SubElement(passage, "annotation", id=item["id"])
        _add_infons(annotation, item)
        for location in item["locations"]:
            etree.SubElement(annotation, "location", {k: str(v) for k, v in location.items()})
        _add(annotation, "text", item["text"])


def _add_infons(parent: Element, record: Record) -> None:
    for key, value in record["infons"].items():
        _add(parent, "infon", value).set("key", NOT_IN_XML.sub(" ", key))


def _add(parent: Element, tag: str, text: str) -> Element:
    element = etree.SubElement(parent, tag)
    element.text = NOT_IN_XML.sub(" ", text)
    return element
