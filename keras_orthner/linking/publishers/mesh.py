"""MeSH's descriptors and supplementary records, in NLM's XML."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from keras_orthner.formats.source import Reading
from keras_orthner.linking.tables import Row

_DISEASE_CLASS = "3"


def descriptor_rows(reading: Reading, trees: tuple[str, ...]) -> Iterator[Row]:
    """The descriptors whose tree numbers begin with one of these."""
    for record in _records(reading, "DescriptorRecord"):
        if any(n.startswith(trees) for n in record.xpath("TreeNumberList/TreeNumber/text()")):
            yield from _rows(record, "DescriptorUI", "DescriptorName")


def supplement_rows(
    reading: Reading, descriptors: Collection[str], *, diseases: bool
) -> Iterator[Row]:
    """The records mapped to these descriptors: either those of diseases, or all others."""
    path = "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI/text()"
    for record in _records(reading, "SupplementalRecord"):
        if (record.get("SCRClass") == _DISEASE_CLASS) == diseases and any(
            f"MESH:{id.lstrip('*')}" in descriptors for id in record.xpath(path)
        ):
            yield from _rows(record, "SupplementalRecordUI", "SupplementalRecordName")


def _records(reading: Reading, tag: str) -> Iterator[Any]:
    from lxml import etree

    try:
        for _, record in etree.iterparse(reading.binary, tag=tag, resolve_entities=False):
            yield record
            record.clear()
            while record.getprevious() is not None:
                del record.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise reading.error(error.lineno, "this is not whole XML", "Download it again") from None


def _rows(record: Any, id_tag: str, name_tag: str) -> Iterator[Row]:
    id, preferred = f"MESH:{record.findtext(id_tag)}", record.findtext(f"{name_tag}/String", "")
    yield Row(id, preferred, "preferred")
    for concept in record.iterfind("ConceptList/Concept"):
        kind = "synonym" if concept.get("PreferredConceptYN") == "Y" else "entry_term"
        for name in concept.xpath("TermList/Term/String/text()", smart_strings=False):
            if name != preferred:
                yield Row(id, name, kind)
