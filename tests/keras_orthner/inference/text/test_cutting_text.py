import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_orthner.inference.text.cutting import cut
from keras_orthner.inference.text.sentences import MAX_SENTENCE_TOKENS
from keras_orthner.inference.text.tables import text_rules
from train.data.held_out import sentences_of

PIECES = ["gout", "Fig", "E", "i.v", "2", ".", ". ", " ", "\n", "(", ")", "The", "-", "β", "\u0308"]
TEXTS = st.one_of(
    st.text(st.characters(codec="utf-8"), max_size=40),
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
)


def spans(text):
    (found,) = cut([text])
    return list(zip(found.start, found.end, strict=True))


def tokens(text):
    return [text[start:end] for start, end in spans(text)]


def test_invisible_characters_are_in_no_token():
    text = "Low \u200c dose \u200b aspirin eased gout."
    assert tokens(text) == ["Low", "dose", "aspirin", "eased", "gout", "."]
    assert {(13, 20), (27, 31)} <= set(spans(text))


def test_offsets_ignore_what_folding_and_lower_case_do_to_length():
    text = "Sjo\u0308gren  \ufb01brosis in \u0130zmir: TNF-\u03b1\u00a0rose."
    assert spans(text)[0] == (0, 8)
    assert spans(text)[5:] == [(28, 31), (31, 32), (32, 33), (34, 38), (38, 39)]
    assert next(cut([text])).keys[1] == "fibrosis"


def test_an_astral_character_counts_once():
    assert spans("\U0001d6fd cells in diabetes")[-1] == (11, 19)


def test_a_soft_hyphen_neither_cuts_nor_changes_a_word():
    (found,) = cut(["can\u00adcer"])
    assert (found.start, found.end, found.keys) == ([0], [7], ["cancer"])


def test_a_name_is_cut_from_a_script_without_spaces():
    assert tokens("BRCA1基因") == ["BRCA1", "基因"]


@pytest.mark.parametrize("hyphen", ["-", "\u2010", "\u2013"])
def test_hyphens_and_slashes_cut_alike(hyphen):
    plain = "non-insulin users had cisplatin-induced AKI and KRAS/NRAS variants"
    text = plain.replace("-", hyphen)
    assert {(4, 11), (22, 31), (48, 52), (53, 57)} <= set(spans(text))
    assert next(cut([text])).keys == next(cut([plain])).keys


def test_a_huge_token_keeps_its_offsets():
    assert spans("ACGT" * 75_000 + " causes gout.")[::2] == [(0, 300_000), (300_008, 300_012)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["E. coli sepsis was treated with i.v. cefepime (Fig. 2)."],
        ["Roe et al. gave 2.5 mg vs. placebo."],
        ["It struck the U.S. Army and St. Louis."],
        ["It rose 2 . 5 - fold in Fig . 3 ."],
        ["They lacked vitamin D.", "The rest did not."],
        ["All had hepatitis B.", "None had gout."],
        ["Is it gout?", "No!", '"It is not."', "(Really.)", "12 agreed."],
        ["It binds NO.", "p53 does not.", "mRNA fell.", "β-catenin rose."],
    ],
)
def test_sentences(sentences):
    assert list(sentences_of([" ".join(sentences)])) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_wrapped_line_goes_on_and_a_short_or_blank_one_ends(newline):
    paragraph = newline.join(textwrap.wrap("gout and chronic kidney disease " * 6, 50))
    text = newline.join(["Methods", paragraph, "", "gout", "asthma"])
    assert list(sentences_of([text])) == ["Methods", paragraph, "gout", "asthma"]


def test_a_passage_that_begins_in_mid_line_may_be_wrapped_at_once():
    text = "Gout in adults\u2029Kidney\ndisease is common.\u2029Results\nNone was seen."
    assert list(sentences_of([text, "gout\nasthma"])) == [
        "Gout in adults",
        "Kidney\ndisease is common.",
        "Results",
        "None was seen.",
        "gout",
        "asthma",
    ]


def test_endless_text_is_cut_and_loses_no_token():
    (found,) = cut(["gout and " * 5_000 + "asthma"])
    lengths = [sentence.stop - sentence.start for sentence in found.sentences()]
    assert sum(lengths) == 10_001
    assert max(lengths) == MAX_SENTENCE_TOKENS


@given(TEXTS)
def test_tokens_hold_each_visible_character_once(text):
    def visible(character):
        category = unicodedata.category(character)
        hidden = category[0] == "Z" or category in ("Cc", "Cf")
        return not hidden or character == "\u00ad" or ord(character) > 0x20000

    (found,) = cut([text], text_rules(1))
    written = (text[start:end] for start, end in zip(found.start, found.end, strict=True))
    assert "".join(written) == "".join(filter(visible, text))


@given(TEXTS)
def test_tokens_are_in_order_and_hold_every_letter(text):
    edges = [edge for span in spans(text) for edge in span]
    assert edges == sorted(edges) and all(tokens(text))
    assert list(filter(str.isalnum, "".join(tokens(text)))) == list(filter(str.isalnum, text))


@pytest.mark.parametrize(
    ("typeset", "clean"),
    [
        ("had hyper-\ntension. She", "had hypertension. She"),
        ("had hyper\u2010 \r\n  tension", "had hypertension"),
        ("had hyper\u00ad\ntension", "had hypertension"),
        ("HYPER-\nTENSION", "HYPERTENSION"),
        ("took zorbli-\nxumab", "took zorblixumab"),
        ("cisplatin-\ninduced", "cisplatin-induced"),
        ("zorblixumab-\ninduced", "zorblixumab-induced"),
        ("IL-\n6 and anti-\nTNF", "IL-6 and anti-TNF"),
        (
            "insu\ufb03cient, ba\ufb04ed, cy\ufb06 and h\u00e6morrhage",
            "insufficient, baffled, cyst and haemorrhage",
        ),
        ("cafe\u0301-au-lait in Sjo\u0308gren", "caf\u00e9-au-lait in Sj\u00f6gren"),
        ("B\u2081\u2082 and \U0001d6fd", "B12 and \u03b2"),
    ],
)
def test_typeset_text_is_read_as_clean_text(typeset, clean):
    found, wanted = cut([typeset, clean])
    assert (found.words, found.firsts) == (wanted.words, wanted.firsts)


def test_a_mended_word_keeps_its_offsets_and_an_accent_stays_in_its_token():
    assert tokens("hyper-\ntension, cafe\u0301-au") == [
        "hyper-\ntension",
        ",",
        "cafe\u0301",
        "-",
        "au",
    ]


@pytest.mark.parametrize("gap", ["\n\n", "\u2029", " ", "\n\u2029"])
def test_no_word_is_mended_across_a_paragraph_or_a_space(gap):
    assert tokens(f"hyper-{gap}tension") == ["hyper", "-", "tension"]


def test_the_first_rules_mend_nothing():
    (found,) = cut(["hyper-\ntension \ufb03x caf\u00e9 \ufb01x"], text_rules(1))
    assert found.keys == ["hyper", "-", "tension", "\ufb03x", "caf\u00e9", "fix"]


@given(st.lists(TEXTS, min_size=2, max_size=5))
def test_a_text_is_cut_alike_in_any_batch(texts):
    assert list(cut(texts)) == [next(cut([text])) for text in texts]
