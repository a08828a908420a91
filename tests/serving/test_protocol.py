"""What any client sees of a server, over gRPC and REST."""

import base64

import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from keras_orthner.formats import read_documents
from serving.client import connect
from serving.protocol import get_model_metadata_pb2, get_model_status_pb2, grpc
from tests.serving.harness import NAME, PATIENCE, State, request, scores, spans

Code = grpc.StatusCode
TEXT = {"text": ["Aspirin eased gout."]}
PREDICT = f"{NAME}:predict"
SIGNATURES = {"serving_default", "tokens", "features", "info"}


def test_real_abstracts_give_the_same_mentions_everywhere(server, local, shared):
    texts = [d.text for d in read_documents([shared / "corpora/ncbi/NCBItestset_corpus.txt"])]
    expected = local.tag(texts)
    assert len(texts) == 100 and len(scores(expected)) > 100

    with connect(server.target, NAME) as tagger:
        over_grpc = tagger.tag(texts)
    assert spans(over_grpc) == spans(expected)
    assert scores(over_grpc) == pytest.approx(scores(expected), abs=1e-4)

    rows = server.rest(PREDICT, {"instances": texts})[1]["predictions"]
    columns = ("start", "end", "label", "mention")
    over_rest = [list(zip(*(row[c] for c in columns), strict=True))[: row["count"]] for row in rows]
    assert over_rest == spans(expected)
    rest_scores = [score for row in rows for score in row["score"][: row["count"]]]
    assert rest_scores == pytest.approx(scores(expected), abs=1e-4)


def test_a_reply_names_its_version_and_uses_typed_fields(server):
    reply = server.stub.Predict(request({"text": ["a", "b"]}, outputs=["status"]), PATIENCE)
    spec = reply.model_spec
    assert (spec.name, spec.signature_name, spec.version.value) == (NAME, "serving_default", 1)
    assert {alias: list(t.int_val) for alias, t in reply.outputs.items()} == {"status": [0, 0]}


def malformed():
    asked = request(TEXT)
    asked.inputs["text"].tensor_content = b"\x7fshort"
    return asked


REFUSALS = {
    "no name": (request(TEXT, name=""), Code.INVALID_ARGUMENT),
    "unknown model": (request(TEXT, name="other"), Code.NOT_FOUND),
    "unknown version": (request(TEXT, version={"value": 7}), Code.NOT_FOUND),
    "version 0": (request(TEXT, version={"value": 0}), Code.NOT_FOUND),
    "unknown label": (request(TEXT, version_label="stable"), Code.INVALID_ARGUMENT),
    "unknown signature": (request(TEXT, "other"), Code.FAILED_PRECONDITION),
    "no input": (request({}), Code.INVALID_ARGUMENT),
    "extra input": (request({**TEXT, "more": [1]}), Code.INVALID_ARGUMENT),
    "misnamed input": (request({"texts": ["gout"]}), Code.INVALID_ARGUMENT),
    "wrong type": (request({"text": [1]}), Code.INVALID_ARGUMENT),
    "scalar": (request({"text": "gout"}), Code.INVALID_ARGUMENT),
    "malformed tensor": (malformed(), Code.INVALID_ARGUMENT),
    "unknown output": (request(TEXT, outputs=["other"]), Code.INVALID_ARGUMENT),
    "repeated output": (request(TEXT, outputs=["end", "end"]), Code.INVALID_ARGUMENT),
}


@pytest.mark.parametrize(("asked", "code"), REFUSALS.values(), ids=list(REFUSALS))
def test_predict_refuses(server, asked, code):
    assert server.stub.Predict.future(asked, PATIENCE).code() == code


def metadata(server, fields, name=NAME):
    asked = get_model_metadata_pb2.GetModelMetadataRequest(
        model_spec={"name": name}, metadata_field=fields
    )
    return server.stub.GetModelMetadata.future(asked, PATIENCE)


def test_metadata(server):
    reply = metadata(server, ["signature_def"]).result()
    signatures = get_model_metadata_pb2.SignatureDefMap()
    assert reply.metadata["signature_def"].Unpack(signatures)
    assert set(signatures.signature_def) == {*SIGNATURES, "__saved_model_init_op"}
    assert (reply.model_spec.name, reply.model_spec.version.value) == (NAME, 1)
    assert metadata(server, []).code() == Code.INVALID_ARGUMENT
    assert metadata(server, ["signature_def", "other"]).code() == Code.INVALID_ARGUMENT
    assert metadata(server, ["signature_def"], "other").code() == Code.NOT_FOUND


def test_status(server):
    assert server.states() == {1: (State.AVAILABLE, False)}
    for spec in ({"name": "other"}, {"name": NAME, "version": {"value": 7}}):
        asked = get_model_status_pb2.GetModelStatusRequest(model_spec=spec)
        assert server.model_stub.GetModelStatus.future(asked, PATIENCE).code() == Code.NOT_FOUND


@pytest.mark.parametrize("service", ["", "PredictionService", "ModelService"])
def test_health(embedded, service):
    asked = health_pb2.HealthCheckRequest(service=service)
    reply = health_pb2_grpc.HealthStub(embedded.channel).Check(asked, PATIENCE)
    assert reply.status == reply.SERVING


def test_health_can_be_watched_and_knows_no_other_service(embedded):
    stub = health_pb2_grpc.HealthStub(embedded.channel)
    replies = stub.Watch(health_pb2.HealthCheckRequest(), PATIENCE)
    assert next(replies).status == health_pb2.HealthCheckResponse.SERVING
    replies.cancel()
    other = health_pb2.HealthCheckRequest(service="other")
    assert stub.Check.future(other, PATIENCE).code() == Code.NOT_FOUND


def test_calls_that_it_lacks_or_cannot_parse(embedded):
    def code(method, message):
        call = embedded.channel.unary_unary(f"/tensorflow.serving.{method}")
        return call.future(message, PATIENCE).code()

    assert code("PredictionService/Classify", b"") == Code.UNIMPLEMENTED
    assert code("ModelService/HandleReloadConfigRequest", b"") == Code.UNIMPLEMENTED
    assert code("PredictionService/Predict", b"\xff") == Code.INVALID_ARGUMENT


def test_rest_status_and_metadata(server):
    ok = {"error_code": "OK", "error_message": ""}
    status = {"model_version_status": [{"version": "1", "state": "AVAILABLE", "status": ok}]}
    assert server.rest(NAME) == server.rest(f"{NAME}/versions/1") == (200, status)
    reply = server.rest(f"{NAME}/metadata")[1]
    signatures = reply["metadata"]["signature_def"]["signature_def"]
    assert signatures["serving_default"]["inputs"]["text"]["dtype"] == "DT_STRING"
    assert reply["model_spec"] == {"name": NAME, "signature_name": "", "version": "1"}


def test_rest_formats_agree(server):
    texts = ["β-thalassaemia and breast cancer", ""]
    encoded = [{"b64": base64.b64encode(text.encode()).decode()} for text in texts]
    columns = server.rest(PREDICT, {"inputs": texts})[1]["outputs"]
    assert columns["count"][0] > 0
    rows = [{alias: column[row] for alias, column in columns.items()} for row in range(2)]
    for inputs in ({"text": texts}, encoded):
        assert server.rest(PREDICT, {"inputs": inputs}) == (200, {"outputs": columns})
    for instances in (texts, encoded, [{"text": text} for text in texts]):
        reply = server.rest(f"{NAME}/versions/1:predict", {"instances": instances})
        assert reply == (200, {"predictions": rows})


def test_rest_takes_other_signatures(server):
    inputs = {"tokens": [["breast", "cancer"], ["gout", ""]], "length": [2, 1]}
    reply = server.rest(PREDICT, {"signature_name": "tokens", "inputs": inputs})[1]
    assert (
        reply["outputs"]["tag"] == np.array(server.predict(inputs, "tokens")["tag"], str).tolist()
    )
    lone = server.rest(PREDICT, {"signature_name": "info", "instances": [""]})[1]
    assert lone == {"predictions": [server.predict(TEXT, "info")["json"][0].decode()]}


def tokens(**inputs):
    return {"signature_name": "tokens", "inputs": {"tokens": [["a"]], "length": [1], **inputs}}


REST_REFUSALS = {
    "unknown model": ("other:predict", {"instances": ["a"]}, 404),
    "unknown version": (f"{NAME}/versions/7:predict", {"instances": ["a"]}, 404),
    "huge version": (f"{NAME}/versions/{10**30}", None, 400),
    "unknown label": (f"{NAME}/labels/stable:predict", {"instances": ["a"]}, 400),
    "unknown path": (f"{NAME}/other", None, 400),
    "not JSON": (PREDICT, b"gout", 400),
    "not UTF-8": (PREDICT, b'{"instances": ["\xe9"]}', 400),
    "deep JSON": (PREDICT, b"[" * 10_000, 400),
    "no object": (PREDICT, ["a"], 400),
    "no format": (PREDICT, {}, 400),
    "both formats": (PREDICT, {"instances": ["a"], "inputs": ["a"]}, 400),
    "no instances": (PREDICT, {"instances": []}, 400),
    "unlike instances": (PREDICT, {"instances": [{"text": "a"}, {"other": "a"}]}, 400),
    "unknown signature": (PREDICT, {"instances": ["a"], "signature_name": "other"}, 400),
    "number for signature": (PREDICT, {"instances": ["a"], "signature_name": 1}, 400),
    "misnamed input": (PREDICT, {"inputs": {"other": ["a"]}}, 400),
    "number for text": (PREDICT, {"instances": [1]}, 400),
    "null for text": (PREDICT, {"instances": [None]}, 400),
    "bad base64": (PREDICT, {"instances": [{"b64": "!"}]}, 400),
    "ragged": (PREDICT, tokens(tokens=[["a"], ["b", "c"]], length=[1, 2]), 400),
    "text for number": (PREDICT, tokens(length=["1"]), 400),
    "fraction": (PREDICT, tokens(length=[1.5]), 400),
    "overflow": (PREDICT, tokens(length=[2**32 + 1]), 400),
}


@pytest.mark.parametrize(("path", "body", "code"), REST_REFUSALS.values(), ids=list(REST_REFUSALS))
def test_rest_refuses(server, path, body, code):
    status, reply = server.rest(path, body)
    assert (status, list(reply)) == (code, ["error"])
