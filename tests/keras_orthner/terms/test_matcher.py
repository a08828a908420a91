import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from keras_orthner import Concept
from keras_orthner.inference.pipeline import FILLER
from keras_orthner.terms.index import build_index
from keras_orthner.terms.matcher import Terms
from keras_orthner.terms.words import knows_none, words_of


def terms_of(*names):
    return Terms(build_index((name, "X", "") for name in names))


FOUND = {
    "whole tokens": ("gout", "gouty ragout, [gout]-like ([gout])"),
    "any case": ("Breast Cancer", "[breast cancer], [BREAST CANCER]"),
    "a word of four letters": ("gout", "[Gout] and [GOUT]"),
    "a list in capitals": ("ASPIRIN", "[aspirin]"),
    "a short symbol": ("WAS", "Was it [WAS]? It was."),
    "a short word": ("cat", "[Cat] or [cat], not CAT"),
    "a longer symbol": ("CLOCK", "Clock, clock, [CLOCK]"),
    "a symbol with a digit": ("Brca1", "BRCA1, [Brca1], brca1"),
    "a mixed symbol": ("mTOR", "[mTOR], Mtor, MTOR"),
    "a long name with a digit": ("5-Fluorouracil", "[5-fluorouracil]"),
    "wrapping": ("breast cancer", "[breast\ncancer], [breast \r\n  cancer], [breast\xa0cancer]"),
    "no paragraph's end": (
        "breast cancer",
        "breast\n\ncancer breast\r\n \r\ncancer breast\u2029cancer",
    ),
    "a broken word": ("zorblixumab", "[zorbli-\nxumab], [zorbli\xad\r\nxumab], [zor\xadblixumab]"),
    "a word broken into two known ones": ("heartprotein", "[heart-\nprotein]"),
    "no half of a broken word": ("tension", "hyper-\ntension"),
    "a word before a hyphen": ("cisplatin", "[cisplatin]-\ninduced"),
    "its own hyphen at a line's end": ("zorb-lix cell", "[zorb-\nlix cell], zorblix cell"),
    "its own hyphen in a known word": ("non-small cell", "[non-\nsmall\ncell]"),
    "dashes": ("IL-2", "[IL–2], [IL‑2], [IL - 2], IL-22, IL2"),
    "ligatures": ("cystic fibrosis", "[cystic ﬁbrosis]"),
    "a ligature in the list": ("ﬂuoxetine", "[fluoxetine]"),
    "accents": ("Sjögren's syndrome", "[Sjogren’s syndrome], [Sjo\u0308gren's syndrome]"),
    "a last accent apart": ("Barré", "😀 [Barre\u0301] [Barre]"),
    "a stop inside": ("St. John's wort", "[St. John's wort]"),
    "the longest": ("cancer|breast cancer|breast", "[breast cancer] of the [breast]"),
    "the first": ("lung cancer|cancer cell line|line", "[lung cancer] cell [line]"),
    "the longest that fits in case": ("IL|IL-2", "[IL]-3 il-2"),
    "more words than the filter has": ("a b c d e f|a b", "[a b] c d e [a b c d e f]"),
    "no token": ("gout", " \n"),
}


@pytest.mark.parametrize(("names", "marked"), FOUND.values(), ids=list(FOUND))
def test_what_is_found(names, marked):
    text = marked.replace("[", "").replace("]", "")
    terms = terms_of(*names.split("|"))
    found = terms.find(["", text])
    assert terms.find(["", text], words_of(["", text, FILLER], knows_none).tokens) == found
    for start, end, _ in reversed(list(zip(*found[1], strict=True))):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    assert text == marked


def test_a_name_that_is_listed_several_times():
    rows = [
        ("acetylsalicylic acid", "Drug", "D:1"),
        ("aspirin", "Drug", ""),
        ("aspirin", "Drug", "D:1"),
        ("aspirin", "Drug", "D:1"),
        ("aspirin", "Allergen", ""),
        ("Clock", "Gene", "G:1"),
        ("clock", "Device", "T:1"),
        ("clock", "Device", "T:2"),
    ]
    [found] = Terms(build_index(rows)).find(["Aspirin, Clock, clock"])
    assert [{label: its["concepts"] for label, its in each} for each in found.meanings] == [
        {"Drug": (Concept("D:1", "acetylsalicylic acid", 1.0),), "Allergen": ()},
        {"Gene": (Concept("G:1", "Clock", 1.0),)},
        {"Device": (Concept("T:1", "clock", 0.5),)},
    ]


WORDS = st.sampled_from(["alpha", "beta", "gamma"])


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=6), min_size=1, max_size=6),
    st.lists(st.lists(WORDS, max_size=14), min_size=1, max_size=3),
)
def test_it_finds_what_a_plain_search_does(names, texts):
    found = terms_of(*map(" ".join, names)).find([" ".join(words) for words in texts])
    for words, matches in zip(texts, found, strict=True):
        wanted, at = [], 0
        while at < len(words):
            size = max((len(n) for n in names if words[at : at + len(n)] == n), default=0)
            if size:
                start = len(" ".join([*words[:at], ""]))
                wanted.append((start, len(" ".join(words[: at + size]))))
            at += size or 1
        assert list(zip(matches.starts, matches.ends, strict=True)) == wanted


@example("a\0b")
@given(st.text(min_size=1).filter(lambda name: any(map(str.isalnum, name))))
def test_any_name_finds_itself(name):
    name = " ".join(name.split())
    [(_, _, [meanings])] = Terms(build_index([(name, "X", "A:1")])).find([name])
    assert meanings == (("X", {"concepts": (Concept("A:1", name, 1.0),)}),)
