import pytest

from keras_orthner.linking.composites import readings_of
from keras_orthner.linking.names import key_of, words_of
from keras_orthner.linking.questions import questions_of
from tests.linking import mentions


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Crohn’s Diseases", "crohn disease", True),
        ("oesophageal tumours", "esophageal tumor", True),
        ("Ménière", "Meniere", True),
        ("NF-κB", "NFkappaB", True),
        ("type II neuropathies", "2 neuropathy", True),
        ("thromboses", "thrombosis", True),
        ("K-ras", "KRAS", True),
        ("IL-1α", "IL-1β", False),
        ("heart and lung disease", "heart-lung disease", False),
        ("1,2-diol", "12-diol", False),
    ],
)
def test_keys(one, other, same):
    assert (key_of(words_of(one)) == key_of(words_of(other))) == same


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("hepatitis B and C", ["hepatitis B", "hepatitis C"]),
        ("MMP-2, -3 and -9", ["MMP-2", "MMP-3", "MMP-9"]),
        ("IL-1α/β", ["IL-1α", "IL-1β"]),
        ("cancer of the breast or ovary", ["cancer of the breast", "cancer of the ovary"]),
        ("acute renal and hepatic failure", ["acute renal failure", "acute hepatic failure"]),
    ],
)
def test_readings(name, parts):
    assert parts in readings_of(name)


@pytest.mark.parametrize(
    ("markup", "name", "hint"),
    [
        ("[myotonic dystrophy]D ([DM]D)", "myotonic dystrophy", ""),
        ("Wilson disease (WD) and [severe WD]D", "severe Wilson disease", ""),
        ("[von Hippel-Lindau (VHL) disease]D", "von Hippel-Lindau disease", ""),
        ("[chronic heart failure]D ([HF]D)", "heart failure", ""),
        ("[acute heart failure]D ([AHF]D)", "acute heart failure", ""),
        ("[ethanol]C ([PX-12]C/ET)", "PX-12", ""),
        ("[cardiomyopathy]D, [Crohn disease]D and [CD]D", "CD", "Crohn disease"),
        ("[breast cancer]D ([BRCA1]G)", "BRCA1", ""),
        ("[amrubicin]C ([SM-5887]C)", "SM-5887", "amrubicin"),
        ("[overactive bladder]D, or [OAB]D", "OAB", "overactive bladder"),
        ("Staphylococcus aureus, or [S. aureus]S", "Staphylococcus aureus", ""),
    ],
)
def test_the_document_spells_its_last_mention_out(markup, name, hint):
    question = list(questions_of(mentions(markup)).values())[-1]
    assert (question.name, question.hint) == (name, hint)
