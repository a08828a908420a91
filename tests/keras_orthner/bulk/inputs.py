"""Small PubMed files, and ways to compare what became of them."""

import gzip
import re

from keras_orthner.bulk.plan import BUNDLE_BYTES

TEXTS = (
    "BRCA1 mutations cause breast cancer.",
    "Aspirin eased the asthma, but not TNF-α.",
    "Cisplatin is given for ovarian cancer.",
)


def pubmed(first, count, *, large=False, extra=""):
    """A gzipped file. A `large` one is padded with blanks, to be a bundle of its own."""
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>Study {pmid}</ArticleTitle>"
        f"<Abstract><AbstractText>{TEXTS[pmid % len(TEXTS)]}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>\n"
        for pmid in range(first, first + count)
    )
    padding = (" " * 1000 + "<Padding/>") * (BUNDLE_BYTES // 1000 * large)
    xml = f"<PubmedArticleSet>\n{articles}{extra}{padding}</PubmedArticleSet>"
    return gzip.compress(xml.encode(), compresslevel=0, mtime=0)


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def baseline(folder, files, *, citations=3, large=False):
    contents = (pubmed(1000 * number, citations, large=large) for number in range(files))
    return save(folder, {f"n{number:02}.xml.gz": file for number, file in enumerate(contents)})


def contents(folder, *, record=False):
    """Every file's bytes, with drafts; those of the folder's record only if asked."""
    names = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    passed_over = r"\.orthner/lock" if record else r"\.orthner/"
    return {name: (folder / name).read_bytes() for name in names if not re.match(passed_over, name)}


def spans(documents):
    return [(document.text, [entity[:4] for entity in document.entities]) for document in documents]
