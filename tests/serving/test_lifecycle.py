"""The embedded server's versions, queue, uploads, start and end."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from benchmarks.serving_traffic import PREDICT, stalled_call, stalled_post
from serving.embedded import limits
from serving.embedded.limits import MAX_WAITING
from serving.protocol import grpc
from serving.tensors import read_tensor
from tests.serving.gate import Gate, save_gate_model, write_warmup
from tests.serving.harness import (
    NAME,
    PATIENCE,
    Server,
    State,
    cut_variables,
    free_ports,
    publish,
    request,
    wait_until,
    with_limits,
)
from tests.support import assert_one_line_error, run_module

Code = grpc.StatusCode
GOUT = request({"text": ["gout"]})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate") / "1"
    save_gate_model(folder)
    return folder


@pytest.fixture(scope="module")
def gated(model, tmp_path_factory):
    """One thread, and a base whose highest version was broken from the start."""
    base = tmp_path_factory.mktemp("base")
    publish(model, base, 1)
    publish(model, base, 2, damage=cut_variables)
    flags = ["--grpc_max_threads=1", "--enable_serialization_as_tensor_content"]
    command = with_limits(TRANSFER_SECONDS=3, HELD_BESIDE_MORE=limits.BATCH_BYTES)
    with Server(base, *flags, command=command) as server:
        yield server


def answering_version(server):
    return server.stub.Predict(GOUT, PATIENCE).model_spec.version.value


def next_number(server):
    return max(server.states()) + 1


def test_starts_on_the_highest_version_that_loads(gated):
    assert gated.states()[2] == (State.END, True)
    passed_over, serving = gated.log().splitlines()[:2]
    assert passed_over.startswith("Passed over version 2: ")
    assert serving.startswith(f"Serving version 1 of '{NAME}': gRPC on {gated.target}")


def test_listens_on_loopback_alone(gated):
    sockets = psutil.Process(gated.process.pid).net_connections()
    hosts = {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == psutil.CONN_LISTEN}
    assert hosts == {"127.0.0.1"}


def test_replies_in_tensor_content_when_asked_to(gated):
    tensor = gated.stub.Predict(GOUT, PATIENCE).outputs["length"]
    assert (tensor.tensor_content, list(tensor.int_val)) == (b"\4\0\0\0", [])


def test_a_failed_op_keeps_its_code_and_its_message_is_cut(gated):
    error = gated.stub.Predict.future(request({"text": [""]})).exception(PATIENCE)
    assert error.code() == Code.INVALID_ARGUMENT
    assert len(error.details()) == 1024 + len("...TRUNCATED")


def test_a_request_in_flight_outlives_its_version(gated, model, tmp_path):
    old, new, gate = answering_version(gated), next_number(gated), Gate(tmp_path / "gate")
    held = gate.hold(gated)
    publish(model, gated.base, new)
    gated.await_serving(new)
    gate.release()
    assert held.result(PATIENCE).model_spec.version.value == old
    assert answering_version(gated) == new
    assert gated.states()[old] == (State.END, False)

    shutil.rmtree(gated.base / str(new))
    gated.await_serving(old)
    assert answering_version(gated) == old


DAMAGE = {
    "graph": lambda folder: (folder / "saved_model.pb").write_bytes(b"\xff" * 99),
    "variables": cut_variables,
    "warm-up file": lambda folder: next(folder.glob("assets.extra/*")).write_bytes(b"x" * 99),
    "warm-up request": lambda folder: write_warmup(folder, ""),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=list(DAMAGE))
def test_a_broken_version_leaves_the_old_one_serving(gated, model, damage):
    old, new = answering_version(gated), next_number(gated)
    publish(model, gated.base, new, damage=damage)
    gated.await_failure(new)
    assert answering_version(gated) == old


def test_a_half_copied_version_is_served_once_it_is_whole(gated, model):
    new = next_number(gated)
    (gated.base / str(new)).mkdir()
    gated.await_failure(new)
    shutil.copytree(model, gated.base / str(new), dirs_exist_ok=True)
    gated.await_serving(new)


def test_far_past_its_queue_it_is_unavailable_and_then_recovers(gated, tmp_path):
    gate = Gate(tmp_path / "gate")
    held = gate.hold(gated)
    flood = [gated.stub.Predict.future(GOUT) for _ in range(5 * MAX_WAITING)]
    wait_until(lambda: sum(future.done() for future in flood) == 4 * MAX_WAITING)
    assert gated.rest(f"{NAME}:predict", {"instances": ["gout"]})[0] == 503
    assert gated.rest(NAME)[0] == 200
    gate.release()
    codes = [future.code() for future in (held, *flood)]
    assert (codes.count(Code.OK), codes.count(Code.UNAVAILABLE)) == (65, 4 * MAX_WAITING)
    assert gated.rest(f"{NAME}:predict", {"instances": ["gout"]}) == (200, {"predictions": [4]})


def test_requests_past_their_deadline_leave_the_queue(gated, tmp_path):
    gate = Gate(tmp_path / "gate")
    held = gate.hold(gated)

    def expire():
        return gated.stub.Predict.future(GOUT, timeout=0.5)

    assert Code.DEADLINE_EXCEEDED in {f.code() for f in [expire() for _ in range(2 * MAX_WAITING)]}
    wait_until(lambda: expire().code() == Code.DEADLINE_EXCEEDED)  # it was let in
    gate.release()
    assert held.code() == Code.OK


STATUS = "/tensorflow.serving.ModelService/GetModelStatus"
STALLS = {
    "REST": (lambda s, *more: stalled_post(s.rest_port, f"/v1/models/{NAME}:tag", *more), "408"),
    "gRPC": (lambda s, *more: stalled_call(s.port, PREDICT, *more), "ABORTED"),
    "another call": (lambda s, *more: stalled_call(s.port, STATUS, *more), "ABORTED"),
}


@pytest.mark.parametrize(("stall", "timed_out"), STALLS.values(), ids=list(STALLS))
def test_stalled_uploads_are_bounded_in_bytes_and_in_time(gated, stall, timed_out):
    size = limits.BATCH_BYTES + 1
    with ThreadPoolExecutor() as pool:
        first = pool.submit(stall, gated, size, PATIENCE)
        wait_until(lambda: gated.metric("orthner_held_bytes") >= size)
        assert stall(gated, size, PATIENCE) in ("503", "UNAVAILABLE")
        assert gated.stub.Predict.future(GOUT, PATIENCE).code() == Code.OK
        assert first.result() == timed_out
    assert gated.metric("orthner_held_bytes") == 0


def test_a_hang_up_during_an_upload_frees_it_quietly(gated):
    stalled_post(gated.rest_port, f"/v1/models/{NAME}:predict", 10**6, 0.5)
    wait_until(lambda: gated.metric("orthner_requests_total", api="rest", status="CANCELLED"))
    assert gated.metric("orthner_held_bytes") == 0
    assert "Traceback" not in gated.log()


def test_a_reply_that_is_not_taken_is_dropped(gated):
    body = {"signature_name": "echo", "inputs": ["a" * 100_000] * 200}
    with gated.posted(f"{NAME}:predict", json.dumps(body).encode()):
        wait_until(lambda: gated.metric("orthner_requests_total", api="rest", status="ABORTED"))
        assert gated.metric("orthner_held_bytes") == 0
    before = gated.metric("orthner_requests_total", api="grpc", status="ABORTED")
    with grpc.insecure_channel(gated.target, [("grpc.http2.bdp_probe", 0)]) as channel:
        message = request({"text": body["inputs"]}, "echo").SerializeToString()
        unread = channel.unary_stream(PREDICT)(message)
        wait_until(
            lambda: gated.metric("orthner_requests_total", api="grpc", status="ABORTED") > before
        )
        unread.cancel()
    assert "Traceback" not in gated.log()


def test_sigterm_lets_requests_in_flight_finish_but_not_for_ever(model, tmp_path):
    over_grpc, over_rest, endless = (Gate(tmp_path / name) for name in ("grpc", "rest", "endless"))
    body = {"signature_name": "held", "inputs": over_rest.pipes}
    assert limits.GRACE_SECONDS < 30
    server = Server(model.parent, "--grpc_max_threads=3", command=with_limits(GRACE_SECONDS=5))
    with ThreadPoolExecutor() as pool, server:
        held, dropped = over_grpc.hold(server), endless.hold(server)
        posted = pool.submit(server.rest, f"{NAME}:predict", body)
        over_rest.await_request()
        server.process.terminate()
        wait_until(lambda: server.stub.Predict.future(GOUT, 1).code() == Code.UNAVAILABLE)
        over_grpc.release()
        over_rest.release()
        assert read_tensor(held.result(PATIENCE).outputs["passed"]).tolist() == [1]
        assert posted.result(PATIENCE) == (200, {"outputs": [1]})
        assert server.process.wait(PATIENCE) == 0
        assert dropped.code() == Code.UNAVAILABLE
        assert len(server.log().splitlines()) == 2, server.log()


def test_a_taken_port_is_one_line(gated, model):
    result = run_module("serving.server", "--model_base_path", model.parent, "--port", gated.port)
    assert_one_line_error(result, gated.target, "--port")


def test_a_base_with_only_broken_versions_is_one_line(model, tmp_path):
    publish(model, tmp_path, 1, damage=cut_variables)
    (port,) = free_ports(1)
    result = run_module("serving.server", "--model_base_path", tmp_path, "--port", port)
    assert_one_line_error(result, str(tmp_path / "1"), "damaged")
