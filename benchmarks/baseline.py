"""Files shaped like PubMed's baseline, made from any abstracts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from keras_orthner.formats.bioc_xml import NOT_IN_XML
from keras_orthner.formats.files import write_text

# Most of a real record is not its abstract, and the reader has to parse that too.
_AUTHORS = 6 * (
    '<Author ValidYN="Y"><LastName>Okafor</LastName><ForeName>Ada</ForeName><Initials>A</Initials>'
    "<AffiliationInfo><Affiliation>Department of Medicine, University Hospital, Leiden, "
    "The Netherlands.</Affiliation></AffiliationInfo></Author>"
)
_HEADINGS = 10 * (
    '<MeshHeading><DescriptorName UI="D006801" MajorTopicYN="N">Humans</DescriptorName>'
    "</MeshHeading>"
)
_REFERENCES = 10 * (
    "<Reference><Citation>J Med. 2001 Jan;12(3):45-67</Citation><ArticleIdList>"
    '<ArticleId IdType="pubmed">12345678</ArticleId></ArticleIdList></Reference>'
)


def write_baseline(folder: Path, abstracts: Sequence[str], count: int, files: int) -> None:
    """Write `count` citations, going round the abstracts as often as it takes."""
    for number in range(files):
        pmids = range(count * number // files, count * (number + 1) // files)
        write_text(folder / f"pubmed{number + 1:04}.xml.gz", _citations(abstracts, pmids))


def _citations(abstracts: Sequence[str], pmids: range) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>\n'
    for pmid in pmids:
        text = NOT_IN_XML.sub(" ", abstracts[pmid % len(abstracts)])
        title, stop, rest = escape(text).partition(". ")
        yield (
            f"<PubmedArticle><MedlineCitation><PMID>{pmid + 1}</PMID><Article>"
            "<Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue></Journal>"
            f"<ArticleTitle>{title}{stop.strip()}</ArticleTitle>"
            f"<Abstract><AbstractText>{rest}</AbstractText></Abstract>"
            f"<AuthorList>{_AUTHORS}</AuthorList></Article>"
            f"<MeshHeadingList>{_HEADINGS}</MeshHeadingList></MedlineCitation><PubmedData>"
            f'<ArticleIdList><ArticleId IdType="doi">10.1000/{pmid}</ArticleId></ArticleIdList>'
            f"<ReferenceList>{_REFERENCES}</ReferenceList></PubmedData></PubmedArticle>\n"
        )
    yield "</PubmedArticleSet>\n"
