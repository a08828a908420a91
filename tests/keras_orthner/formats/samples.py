"""Small files in every readable format."""

import io
import json
import tarfile
import zipfile

WEBANNO = (
    "#FORMAT=WebAnno TSV 3.3\n"
    "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n\n\n"
)


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def tar_of(members, mode="w:gz"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as tar:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(as_bytes(content))
            tar.addfile(header, io.BytesIO(as_bytes(content)))
    return file.getvalue()


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for name, content in members.items():
            packed.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


def xlsx_of(*sheets, hidden=()):
    import openpyxl

    book, file = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet()
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def spans(document):
    return [(entity.start, entity.end, entity.label) for entity in document.entities]


def bioc_xml(*passages):
    return f"<collection>\n<document><id>1</id>\n{''.join(passages)}\n</document></collection>\n"


def bioc_passage(offset, text, *annotations):
    return f"<passage><offset>{offset}</offset><text>{text}</text>{''.join(annotations)}</passage>"


def bioc_annotation(offset, length, text):
    return (
        '\n<annotation><infon key="type">Disease</infon>'
        f'<location offset="{offset}" length="{length}"/><text>{text}</text></annotation>'
    )


def pubmed_xml(article, prolog=""):
    return (
        f"{prolog}<PubmedArticleSet>\n<PubmedArticle><MedlineCitation><PMID>1</PMID>\n"
        f"<Article>{article}</Article></MedlineCitation></PubmedArticle>\n</PubmedArticleSet>\n"
    )


def one_document_files(text):
    """Each format's file name and content, for one document that is the single word `text`."""
    passage = {"offset": 0, "text": text}
    return {
        "jsonl": ("a.jsonl", json.dumps({"id": "1", "text": text}, ensure_ascii=False) + "\n"),
        "pubtator": ("a.pubtator", f"1|t|{text}\n1|a|\n1\t0\t{len(text)}\t{text}\tDisease\n"),
        "conll": ("a.conll", f"{text}\tB-Disease\n"),
        "bioc-xml": ("a.xml", bioc_xml(bioc_passage(0, text))),
        "bioc-json": (
            "a.json",
            json.dumps({"documents": [{"passages": [passage]}]}, ensure_ascii=False, indent=1),
        ),
        "pubmed-xml": ("a.xml", pubmed_xml(f"<ArticleTitle>{text}</ArticleTitle>")),
        "jats": ("a.nxml", f"<article>\n<body><p>{text}</p></body>\n</article>\n"),
        "medline": ("a.nbib", f"PMID- 1\nTI  - {text}\n"),
        "json": ("a.json", json.dumps([{"text": text}], ensure_ascii=False, indent=1)),
        "label-studio": (
            "a.json",
            json.dumps([{"data": {"text": text}}], ensure_ascii=False, indent=1),
        ),
        "prodigy": ("a.jsonl", f'{{"text": "{text}", "answer": "accept"}}\n'),
        "hugging-face": ("a.jsonl", f'{{"tokens": ["{text}"], "ner_tags": ["B-Disease"]}}\n'),
        "webanno": ("a.tsv", f"{WEBANNO}#Text={text}\n1-1\t0-{len(text)}\t{text}\t*\tDisease\n"),
        "ris": ("a.ris", f"TY  - JOUR\nTI  - {text}\nER  - \n"),
        "endnote": ("a.enw", f"%0 Journal Article\n%T {text}\n"),
        "web-of-science": ("a.txt", f"FN Web of Science\nVR 1.0\nPT J\nTI {text}\nER\n\nEF\n"),
        "refworks": ("a.txt", f"RT Journal Article\nT1 {text}\n"),
        "csv": ("a.csv", f"id,text\n1,{text}\n"),
        "tsv": ("a.tsv", f"id\ttext\n1\t{text}\n"),
        "text": ("a.txt", text),
    }
