"""What the embedded server refuses, and that cutting a request into pieces changes nothing."""

import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_orthner import batches
from keras_orthner.backends.protocol import OUTPUTS
from keras_orthner.backends.session import LoadedExport
from serving.embedded import limits
from serving.embedded.memory import Memory
from serving.embedded.pieces import cut, run_in_pieces
from serving.embedded.refusal import Refusal
from serving.embedded.steps import PIECE, finish
from serving.protocol import get_model_status_pb2, grpc
from serving.remote import RemoteBackend
from tests.serving.harness import NAME, PATIENCE, request, wait_until

Code = grpc.StatusCode
PREDICT = f"{NAME}:predict"
LONG = "gout " * 200_000


def tokens(rows, width):
    return {"tokens": [["a"] * width] * rows, "length": [width] * rows}


OVER = {
    "padding": ("", {"text": [LONG, *["gout"] * 2_000]}, limits.MAX_PADDED_BYTES),
    "reply": ("", {"text": ["breast cancer. " * 600, *[""] * 9_000]}, limits.MAX_REPLY_BYTES),
    "tokens": ("tokens", tokens(1, limits.MAX_ROW_TOKENS + 1), limits.MAX_ROW_TOKENS),
}


@pytest.mark.parametrize(("signature", "inputs", "limit"), OVER.values(), ids=list(OVER))
def test_a_refusal_names_its_limit(embedded, signature, inputs, limit):
    refused = embedded.stub.Predict.future(request(inputs, signature), PATIENCE)
    assert refused.code() == Code.INVALID_ARGUMENT
    assert f" {limit:,}" in refused.details()
    body = {"signature_name": signature, "inputs": inputs}
    assert embedded.rest(PREDICT, body) == (400, {"error": refused.details()})


EXPANDED = {
    "strings": ("", LONG, [5_000], limits.MAX_REQUEST_BYTES),
    "values": ("", "", [limits.MAX_VALUES + 1], limits.MAX_VALUES),
    "huge shape": ("", "a", [10**6, 10**6], limits.MAX_VALUES),
    "huge but empty": ("", "a", [10**12, 0], limits.MAX_VALUES),
    "strings of the reply": ("info", "", [limits.MAX_VALUES // 2], limits.MAX_REPLY_BYTES),
}


@pytest.mark.parametrize(("name", "text", "shape", "limit"), EXPANDED.values(), ids=list(EXPANDED))
def test_one_value_may_not_stand_for_too_much(embedded, name, text, shape, limit):
    asked = request({"text": text}, name)
    asked.inputs["text"].tensor_shape.MergeFrom(
        type(asked.inputs["text"].tensor_shape)(dim=[{"size": size} for size in shape])
    )
    refused = embedded.stub.Predict.future(asked, PATIENCE)
    assert refused.code() == Code.INVALID_ARGUMENT
    assert f" {limit:,}" in refused.details()


def test_the_values_of_json_are_counted_before_it_is_parsed(embedded):
    status, reply = embedded.rest(PREDICT, b"[" * (limits.MAX_VALUES + 1))
    assert status == 400 and f"limit is {limits.MAX_VALUES:,} values" in reply["error"]


def test_the_size_of_a_request_is_bounded(embedded):
    text = "a" * limits.MAX_REQUEST_BYTES
    asked, body = request({"text": [text]}), json.dumps({"instances": [text]}).encode()
    for compression in (None, grpc.Compression.Gzip):
        refused = embedded.stub.Predict.future(asked, PATIENCE, compression=compression)
        assert refused.code() == Code.RESOURCE_EXHAUSTED
    assert embedded.rest(PREDICT, body)[0] == 413
    assert embedded.rest(PREDICT, gzip.compress(body, 1), {"Content-Encoding": "gzip"})[0] == 413


def test_a_call_without_tensors_is_bounded_too(embedded):
    asked = get_model_status_pb2.GetModelStatusRequest(model_spec={"name": "a" * 2**16})
    refused = embedded.model_stub.GetModelStatus.future(asked, PATIENCE)
    assert (refused.code(), "65,536" in refused.details()) == (Code.INVALID_ARGUMENT, True)


def test_the_limits_leave_room_for_our_client_and_for_512_abstracts():
    # A mention in every four bytes, with every row of the client's widest batch padded to that.
    widest = batches._MAX_PADDED // 4 * len({*OUTPUTS} - {"status", "count"}) * limits.VALUE_BYTES
    assert widest < limits.MAX_REPLY_BYTES
    assert max(batches._MAX_PADDED, 512 * 30_000) < limits.MAX_PADDED_BYTES
    assert 4 * RemoteBackend.max_bytes < limits.BATCH_BYTES


def test_512_abstracts_are_answered_as_if_they_had_run_whole(embedded, export):
    texts = [("Aspirin eased breast cancer. " * (n // 100)).ljust(1_500) for n in range(512)]
    whole = LoadedExport(export).run("serving_default", {"text": np.array(texts, object)})
    assert whole["count"][0] == 0 < whole["count"][-1]
    over_grpc = embedded.predict({"text": texts})
    columns = embedded.rest(PREDICT, {"inputs": texts})[1]["outputs"]
    rows = embedded.rest(PREDICT, {"instances": texts})[1]["predictions"]
    for alias, expected in whole.items():
        assert [row[alias] for row in rows] == columns[alias]
        if alias == "score":
            np.testing.assert_allclose(
                [over_grpc[alias], columns[alias]], [expected] * 2, atol=1e-4
            )
        else:
            assert over_grpc[alias].tolist() == expected.tolist()
            assert (
                columns[alias]
                == np.array(expected, str if expected.dtype == object else int).tolist()
            )


@given(st.lists(st.integers(1, 2 * PIECE) | st.integers(1, 99), max_size=60))
def test_pieces_cover_the_rows_and_only_a_lone_row_is_larger(costs):
    pieces = list(cut(costs))
    assert [cost for rows, _ in pieces for cost in costs[rows]] == costs
    for rows, cost in pieces:
        assert sum(costs[rows]) <= cost
        assert cost <= PIECE or len(costs[rows]) == 1


def test_a_wide_reply_is_refused_before_the_other_pieces_run():
    ran = []

    def run(piece):
        ran.append(len(piece["text"]))
        return {"start": np.zeros((ran[-1], 100_000), np.int32)}

    with Memory().share() as share, pytest.raises(Refusal, match="The reply would be over"):
        finish(run_in_pieces(run, {"text": np.array([b"a" * PIECE] * 100, object)}, share))
    assert ran == [1]


def test_full_memory_stops_uploads_first_then_batches_and_never_small_requests():
    memory = Memory()
    with memory.share() as first, memory.share() as second:
        first.add(limits.HELD_BESIDE_MORE + 1)
        second.add(limits.BATCH_BYTES)
        with pytest.raises(Refusal, match=f"{limits.HELD_BESIDE_MORE:,}"):
            second.add(1)
        first.add(limits.HELD_BESIDE_A_BATCH)
        with memory.share() as third:
            third.add(limits.UNCOUNTED_BYTES)
            with pytest.raises(Refusal, match=f"{limits.HELD_BESIDE_A_BATCH:,}"):
                third.add(1)
    first.add(limits.BATCH_BYTES)  # as a last step does, after its caller has left
    assert memory.held() == 0


def test_a_hang_up_stops_a_large_request_and_small_ones_pass_it(embedded):
    texts = ["of a, the " * 300] * 4_000  # far more work than this test waits for

    def large_requests():
        return embedded.metric("orthner_large_requests")

    answered = embedded.metric("orthner_requests_total", api="rest", status="OK")
    calls = [embedded.stub.Predict.future(request({"text": texts})) for _ in range(2)]
    with embedded.posted(PREDICT, json.dumps({"instances": texts}).encode()):
        wait_until(lambda: large_requests() == 3 or any(call.done() for call in calls))
        assert not [call.details() for call in calls if call.done()]
        assert embedded.predict({"text": ["gout"]})["status"].tolist() == [0]
        assert large_requests() == 3
        assert all(call.cancel() for call in calls)
    wait_until(lambda: large_requests() == embedded.metric("orthner_held_bytes") == 0)
    late = embedded.stub.Predict.future(request({"text": texts}), timeout=0.5)
    assert late.code() == Code.DEADLINE_EXCEEDED
    wait_until(lambda: large_requests() == 0)
    assert embedded.metric("orthner_requests_total", api="rest", status="OK") == answered
    assert "Traceback" not in embedded.log()
