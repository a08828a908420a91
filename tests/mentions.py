"""Short ways to write annotated documents in tests of scoring."""

from hypothesis import strategies as st

from keras_orthner import Document, Entity

TEXT = "BRCA2 deficiency and gout, or asthma"


def marked(*spans, text=TEXT, id="1"):
    """A document with a mention for each (start, end, label) or (start, end, label, score)."""
    entities = [Entity(s, e, label, text[s:e], *score) for s, e, label, *score in spans]
    return Document(id, text, entities)


_SPANS = st.builds(
    lambda start, size, label: (start, start + size, label),
    st.integers(0, 8),
    st.integers(1, 5),
    st.sampled_from("XY"),
)
CROWDED_DOCUMENTS = st.lists(_SPANS, max_size=5).map(lambda spans: marked(*spans))
