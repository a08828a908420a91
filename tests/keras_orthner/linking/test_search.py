import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_orthner.linking.search import index_entries, search
from keras_orthner.linking.terms import Terms

WORDS = st.sampled_from(["renal", "failure", "acute", "c", "7", "deficiency", "deficient"])
NAMES = st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=8)


def found(entries, queries, depth=64):
    index = index_entries(entries, np.zeros(len(entries)), depth)
    return search(index, queries, Terms.of(queries))


@settings(max_examples=25)
@given(NAMES, NAMES)
def test_a_small_search_finds_just_the_names_that_share_a_term(entries, queries):
    matches = found([" ".join(words) for words in entries], queries)
    assert set(zip(matches.query.tolist(), matches.entry.tolist(), strict=True)) == {
        (q, e)
        for q, query in enumerate(queries)
        for e, entry in enumerate(entries)
        if set(Terms.of([query]).hash) & set(Terms.of([entry]).hash)
    }
    for q, e, *shares in zip(*matches[:4], strict=True):
        if queries[q] == entries[e]:
            np.testing.assert_allclose(shares, 1, rtol=1e-5)


def test_a_name_made_of_common_terms_is_found_by_its_number():
    entries = [f"{letter} {number} deficiency" for letter in "abc" for number in range(9)]
    matches = found(entries, [["c", "7", "deficient"]], depth=2)
    best = matches.of_query.argmax()
    assert entries[matches.entry[best]] == "c 7 deficiency"
    assert (matches.markers_missed[best], matches.markers_added[best]) == (0, 0)
