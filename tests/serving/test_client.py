import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import trustme

from keras_orthner import OrthnerError
from serving.client import connect
from serving.protocol import grpc, predict_pb2
from serving.remote import RemoteBackend
from serving.tensors import read_tensor, write_tensor
from tests.serving.harness import NAME, PATIENCE, free_ports, scores, spans
from tests.support import assert_one_line_error, run_module

Code = grpc.StatusCode
TEXTS = ["BRCA1 mutations cause breast cancer.", "", "\U0001d6fd cells in diabetes"]


@pytest.fixture
def relay(embedded):
    """Starts a server that gives each request, and a way to pass it on, to a test's function."""

    @contextmanager
    def start(answer, credentials=None, options=None):
        def predict(request, context):
            return answer(request, context, lambda: embedded.stub.Predict(request, PATIENCE))

        handler = grpc.unary_unary_rpc_method_handler(
            predict,
            predict_pb2.PredictRequest.FromString,
            predict_pb2.PredictResponse.SerializeToString,
        )
        service = "tensorflow.serving.PredictionService"
        server = grpc.server(
            ThreadPoolExecutor(8),
            [grpc.method_handlers_generic_handler(service, {"Predict": handler})],
            options=options,
        )
        if credentials:
            port = server.add_secure_port("127.0.0.1:0", credentials)
        else:
            port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(0).wait()

    return start


def is_info(request):
    return request.model_spec.signature_name == "info"


def test_terms_overrule_a_served_model(embedded, tmp_path):
    (tmp_path / "a.csv").write_text("name,label,id\ncells in,Phrase,P:1\n", encoding="utf-8")
    with connect(embedded.target, NAME, terms=[tmp_path / "a.csv"]) as tagger:
        [found] = tagger.tag(TEXTS, labels=["Phrase"])[2].entities
    assert (found[:3], found.concepts[0].id) == ((2, 10, "Phrase"), "P:1")


def test_the_remote_tagger_equals_the_local_one(server, local):
    with connect(server.target, NAME, model_version=1) as tagger:
        assert tagger.labels == local.labels
        documents = tagger.tag(TEXTS)
    assert documents == local.tag(TEXTS)
    assert (11, 19) in [span[:2] for span in spans(documents)[2]]


def test_the_command_takes_the_options_of_orthner_tag(server, local):
    place = ["--target", server.target, "--model_name", NAME]
    options = ["--from", "jsonl", "--labels", "Disease"]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
    result = run_module("serving.client", *place, *options, input=lines, check=True)
    records = map(json.loads, result.stdout.splitlines())
    found = [
        [(e["start"], e["end"], e["label"], e["text"]) for e in r["entities"]] for r in records
    ]
    assert found == spans(local.tag(TEXTS, labels=["Disease"])) != spans(local.tag(TEXTS))
    assert result.stderr == ""


def test_requests_and_replies_over_four_mebibytes(server, local):
    # The empty rows are padded to the first one's many mentions.
    dense = ["breast cancer. " * 3_000, *[""] * 150]
    wide = server.predict({"text": dense}, outputs=["start"])["start"]
    assert (wide == -1).sum() * 10 > 4 * 2**20  # -1 takes ten bytes
    with connect(server.target, NAME, timeout=PATIENCE) as tagger:
        assert spans(tagger.tag(dense)) == spans(local.tag(dense))

    long = ["Breast cancer.".rjust(960_000)] * 5
    assert server.predict({"text": long})["start"].tolist() == [[959_986]] * 5


def test_requests_are_cut_by_rows_and_bytes_and_overlap(relay, local):
    texts = [f"{n} had breast cancer." for n in range(1_100)] + ["asthma".rjust(300_000)] * 3
    sizes, company = [], threading.Barrier(RemoteBackend.in_flight)

    def answer(request, context, forward):
        if not is_info(request):
            sizes.append([len(text) for text in request.inputs["text"].string_val])
            if len(sizes) <= company.parties:
                company.wait(PATIENCE)
        return forward()

    with relay(answer) as target, connect(target, NAME, timeout=PATIENCE) as tagger:
        assert spans(tagger.tag(texts)) == spans(local.tag(texts))
    assert max(map(len, sizes)) == RemoteBackend.max_rows
    assert max(map(sum, sizes)) <= RemoteBackend.max_bytes


def test_reads_tensor_content(relay, local):
    def answer(request, context, forward):
        reply = forward()
        for tensor in reply.outputs.values():
            array = read_tensor(tensor)
            tensor.Clear()
            write_tensor(array, tensor, as_content=True)
        return reply

    with relay(answer) as target, connect(target, NAME) as tagger:
        assert tagger.tag(TEXTS) == local.tag(TEXTS)


def failing(code, times, tries, details="two\nlines"):
    def answer(request, context, forward):
        if not is_info(request):
            tries.append(request)
            if len(tries) <= times:
                context.abort(code, details)
        return forward()

    return answer


@pytest.mark.parametrize("code", [Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED])
def test_tries_again_while_the_server_is_unavailable_or_busy(relay, code):
    tries = []
    with relay(failing(code, 3, tries)) as target, connect(target, NAME) as tagger:
        assert scores(tagger.tag(TEXTS))
    assert len(tries) == 4


def test_a_server_with_no_free_thread_is_called_busy(relay, monkeypatch):
    monkeypatch.setattr("serving.remote._FIRST_CONTACT_PATIENCE", 0)
    tries = []

    def answer(request, context, forward):
        tries.append(request)
        context.abort(Code.RESOURCE_EXHAUSTED, "Server Threadpool Exhausted")

    with relay(answer) as target, pytest.raises(OrthnerError, match=r"stayed busy .* of 1 s"):
        connect(target, NAME, timeout=1)
    assert len(tries) > 1


def test_a_message_that_is_too_large_is_not_tried_again(relay):
    with (
        relay(lambda _, __, go: go(), options=[("grpc.max_receive_message_length", 999)]) as target,
        connect(target, NAME) as tagger,
        pytest.raises(OrthnerError, match="refused a message for its size"),
    ):
        tagger.tag(["gout " * 999])


def test_other_failures_are_not_tried_again(relay):
    tries = []
    with (
        relay(failing(Code.INTERNAL, 1, tries)) as target,
        connect(target, NAME) as tagger,
        pytest.raises(OrthnerError, match=f"{target} refused .*INTERNAL: two lines"),
    ):
        tagger.tag(TEXTS)
    assert len(tries) == 1


def test_every_request_carries_the_version_label(relay):
    labels = []

    def answer(request, context, forward):
        labels.append(request.model_spec.version_label)
        request.model_spec.ClearField("version_label")
        return forward()

    with relay(answer) as target, connect(target, NAME, version_label="stable") as tagger:
        tagger.tag(TEXTS)
    assert labels == ["stable", "stable"]


def test_a_later_format_published_midway_is_refused(relay):
    published = threading.Event()

    def answer(request, context, forward):
        reply = forward()
        if published.is_set():
            reply.model_spec.version.value = 2
            if is_info(request):
                reply.outputs["json"].string_val[0] = json.dumps({"format_version": 99}).encode()
        return reply

    with relay(answer) as target, connect(target, NAME) as tagger:
        published.set()
        with pytest.raises(OrthnerError, match="format version 99"):
            tagger.tag(TEXTS)


def test_tls(relay, local, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    pair = (issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes())
    with relay(lambda _, __, forward: forward(), grpc.ssl_server_credentials([pair])) as target:
        with connect(target, NAME, tls_ca=tmp_path / "ca.pem") as tagger:
            assert tagger.tag(TEXTS) == local.tag(TEXTS)
        untrusting = run_module("serving.client", "--text=gout", "--target", target, "--tls")
    assert_one_line_error(untrusting, target, "TLS")


def test_a_server_that_is_down():
    target = f"127.0.0.1:{free_ports(1)[0]}"
    with pytest.raises(OrthnerError, match=f"^{target} is unavailable .*Connection refused.*$"):
        connect(target, NAME)


UNKNOWN = {
    "model": ("other", {}, "does not serve a model 'other'"),
    "version": (NAME, {"model_version": 7}, "does not serve .* at version 7"),
    "label": (NAME, {"version_label": "stable"}, "refused .* version label 'stable'"),
}


@pytest.mark.parametrize(("name", "options", "message"), UNKNOWN.values(), ids=list(UNKNOWN))
def test_unknown(server, name, options, message):
    with pytest.raises(OrthnerError, match=f"^{server.target} {message}.*$"):
        connect(server.target, name, **options)


def test_a_passed_deadline(relay):
    done = threading.Event()
    with relay(lambda *_: done.wait(PATIENCE)) as target:
        with pytest.raises(OrthnerError, match=f"^{target} did not answer .*deadline of 0.2 s.*$"):
            connect(target, NAME, timeout=0.2)
        done.set()
