"""The rules, given a best path and probabilities that each test spells out."""

import re

import numpy as np
import pytest

from keras_orthner.inference.abbreviations import find_abbreviations
from keras_orthner.inference.decoder import Spans
from keras_orthner.inference.document_rules import apply_document_rules
from keras_orthner.inference.text.characters import Characters
from keras_orthner.inference.text.sentences import split_sentences
from keras_orthner.inference.text.tables import text_rules
from keras_orthner.inference.text.tokens import tokenize
from keras_orthner.inference.text.words import Vocabularies, WordLookup

# [span label probability] is on the best path, and {span label probability} is not.
MARK = re.compile(r"([\[{])([^\]}]+) (\d) (0\.\d+)[\]}]")
UNMARKED = 0.01


def decide(ops, *marked):
    """The texts with the final mentions, as [span label]."""
    joined, marks = "", []
    for index, piece in enumerate(MARK.split("\u2029" + "\u2029".join(marked))):
        if index % 5 == 0:
            joined += piece
        else:
            marks.append((len(joined), piece))
            joined += piece if index % 5 == 2 else ""
    characters, texts = Characters(ops, text_rules()), joined.split("\u2029")[1:]
    codes = ops.constant(np.int32(list(map(ord, joined + "\u2029"))))
    knows = WordLookup(characters, Vocabularies((), (), ())).knows
    tokens = tokenize(characters, knows, codes, ops.constant(np.int32(list(map(len, texts)))))
    sentences = split_sentences(characters, tokens)
    starts, ends = np.array(tokens.origin)[np.array([tokens.start, tokens.end])].tolist()
    given, path = {}, []
    for (start, kind), _, (end, label), (_, probability) in zip(*[iter(marks)] * 4, strict=True):
        span = (starts.index(start), ends.index(end), int(label))
        given[span] = float(probability)
        path += [span] if kind == "[" else []

    def probabilities(spans):
        wanted = zip(*(np.array(part).tolist() for part in spans), strict=True)
        return ops.constant(np.float32([given.get(span, UNMARKED) for span in wanted]))

    mentions = Spans(*map(ops.constant, np.array(path, "int32").reshape(-1, 3).T))
    abbreviations = find_abbreviations(characters, tokens, sentences)
    spans, _ = apply_document_rules(
        ops, tokens, sentences, abbreviations, mentions, 2, probabilities
    )
    for first, last, label in sorted(np.transpose(spans).tolist(), reverse=True):
        start, end = starts[first], ends[last]
        joined = f"{joined[:start]}[{joined[start:end]} {label}]{joined[end:]}"
    return joined.split("\u2029")[1:]


CASES = {
    "an abbreviation takes its long form's label, before and after": (
        "WD is rare. In [Wilson disease 1 0.9] (WD), WD hurts.",
        "[WD 1] is rare. In [Wilson disease 1] ([WD 1]), [WD 1] hurts.",
    ),
    "one of several tokens": (
        "[Ataxia-telangiectasia 1 0.9] (A-T; n = 3) and A-T",
        "[Ataxia-telangiectasia 1] ([A-T 1]; n = 3) and [A-T 1]",
    ),
    "it overrules another label": (
        "[Wilson disease 1 0.9] ([WD 0 0.8])",
        "[Wilson disease 1] ([WD 1])",
    ),
    "an abbreviation of something else is doubted": (
        "the mean pressure ([MP 0 0.8]), and [MP 0 0.8]",
        "the mean pressure (MP), and MP",
    ),
    "a bracket that abbreviates nothing": (
        "[gout 1 0.9] (HPRT1) or [gout 1 0.9] (grave) or [gout 1 0.9] (G = 2)",
        "[gout 1] (HPRT1) or [gout 1] (grave) or [gout 1] (G = 2)",
    ),
    "a statistic, and a gene that only begins like the disease": (
        "[hypertension 1 0.99] (HR, 1.5) and [breast cancer 1 0.99] (BRCA1)",
        "[hypertension 1] (HR, 1.5) and [breast cancer 1] (BRCA1)",
    ),
    "letters in another order": (
        "[myotonic dystrophy 1 0.9] (DM)",
        "[myotonic dystrophy 1] ([DM 1])",
    ),
    "a name under two labels keeps its mentions": (
        "[APC 0 0.8] and [APC 1 0.8]",
        "[APC 0] and [APC 1]",
    ),
    "a confident name is found again": (
        "[lung cancer 1 0.99] and {lung cancer 1 0.3}, not lung or Lung cancer",
        "[lung cancer 1] and [lung cancer 1], not lung or Lung cancer",
    ),
    "repeating a name never loses it": (
        "[lead 0 0.7] or lead or lead",
        "[lead 0] or lead or lead",
    ),
    "a short name is not spread into a longer one": (
        "[tumour 1 0.99], [tumour 1 0.99], [tumour 1 0.99] and tumour necrosis factor",
        "[tumour 1], [tumour 1], [tumour 1] and tumour necrosis factor",
    ),
    "typesetting hides no repeat and no definition": (
        "[cystic \ufb01brosis 1 0.99] (CF) or {cystic fibrosis 1 0.3}",
        "[cystic \ufb01brosis 1] ([CF 1]) or [cystic fibrosis 1]",
    ),
    "a longer mention keeps its tokens": (
        "[cancer 1 0.99] and [small cell lung cancer of the left lobe 1 0.6]",
        "[cancer 1] and [small cell lung cancer of the left lobe 1]",
    ),
    "nothing": ("No names (NN) here (", "No names (NN) here ("),
}


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=list(CASES))
def test_rules(ops, before, after):
    assert decide(ops, before) == [after]


def test_one_text_never_affects_another(ops):
    texts = ["[Wilson disease 1 0.9] (WD)", "WD", "[Wilson disease 1 0.9]", "(WD)"]
    assert decide(ops, *texts) == [
        "[Wilson disease 1] ([WD 1])",
        "WD",
        "[Wilson disease 1]",
        "(WD)",
    ]
