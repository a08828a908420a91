"""A batching server joins requests along dimension 0, runs them once and cuts the reply apart."""

import numpy as np
import pytest

from keras_orthner.stored import ANSWERED, INVALID, MAX_CHARACTERS, TOO_LONG
from serving.protocol import tf

TEXTS = [
    ["Aspirin eased gout."],
    ["", "BRCA1 mutations cause breast cancer. " * 9, b"M\xe9ni\xe8re disease"],
    ["β-thalassaemia and type 2 diabetes", " \t\n"],
]
SENTENCES = [
    ["Aspirin eased gout ."],
    ["BRCA1 mutations cause breast cancer in many families .", "", "asthma"],
    ["type 2 diabetes"],
]


def token_request(sentences):
    rows = [sentence.split() for sentence in sentences]
    width = max(map(len, rows))
    tokens = np.array([row + [""] * (width - len(row)) for row in rows], object)
    return {"tokens": tokens, "length": np.array([len(row) for row in rows], np.int32)}


@pytest.fixture(scope="module")
def requests(export):
    model = tf.saved_model.load(str(export))
    texts = [{"text": np.array(rows, object)} for rows in TEXTS]
    tokens = [token_request(rows) for rows in SENTENCES]
    ids = [model.ids(tf.constant(one["tokens"].tolist()), one["length"]) for one in tokens]
    features = [{alias: tensor.numpy() for alias, tensor in one.items()} for one in ids]
    return {"serving_default": texts, "info": texts, "tokens": tokens, "features": features}


def joined(arrays):
    """As `pad_variable_length_inputs` does it: each is padded with its own first element."""
    shape = np.max([array.shape[1:] for array in arrays], axis=0).astype(int)
    padded = [np.full((len(array), *shape), array.flat[0], array.dtype) for array in arrays]
    for target, array in zip(padded, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return np.concatenate(padded)


@pytest.mark.parametrize("signature", ["serving_default", "tokens", "features", "info"])
def test_each_caller_gets_its_own_answer(server, requests, signature):
    callers = requests[signature]
    batch = {alias: joined([caller[alias] for caller in callers]) for alias in callers[0]}
    together = server.predict(batch, signature)
    alone = [server.predict(caller, signature) for caller in callers]
    sizes = [len(next(iter(caller.values()))) for caller in callers]
    for alias, output in together.items():
        assert len(output) == sum(sizes), alias
        for share, own in zip(np.split(output, np.cumsum(sizes)[:-1]), alone, strict=True):
            found = share[tuple(map(slice, own[alias].shape))]
            if output.dtype.kind == "f":
                np.testing.assert_allclose(found, own[alias], atol=1e-4, err_msg=alias)
            else:
                assert found.tolist() == own[alias].tolist(), alias
    if signature != "info":
        assert len(np.unique(together.get("label", together.get("tag")))) > 2


def test_a_bad_row_gets_a_status_and_the_rest_are_answered(server):
    good = "BRCA1 mutations cause breast cancer."
    rows = [
        ("", ANSWERED),
        (b"breast cancer \xff", INVALID),
        (b"breast cancer \xed\xa0\x80", INVALID),
        (b"breast cancer \xf0\x9d", INVALID),
        ("\0" * 3, ANSWERED),
        (good.ljust(MAX_CHARACTERS + 1), TOO_LONG),
        (good, ANSWERED),
    ]
    reply = server.predict({"text": np.array([text for text, _ in rows], object)})
    alone = server.predict({"text": [good]})
    assert reply["status"].tolist() == [status for _, status in rows]
    assert alone["count"][0] > 0
    assert reply["count"].tolist() == [0] * 6 + alone["count"].tolist()
    assert reply["mention"][-1].tolist() == alone["mention"][0].tolist()


def test_a_request_of_no_rows_is_answered(embedded):
    assert embedded.predict({"text": np.array([], object)})["count"].shape == (0,)
