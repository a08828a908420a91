"""Small files in every readable format."""

import json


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
        "csv": ("a.csv", f"id,text\n1,{text}\n"),
        "tsv": ("a.tsv", f"id\ttext\n1\t{text}\n"),
        "text": ("a.txt", text),
    }
