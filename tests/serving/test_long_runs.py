"""Many texts and many callers, locally and served."""

import shutil
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import psutil
import pytest

from keras_orthner import Tagger
from serving.client import connect
from tests.serving.harness import (
    NAME,
    PATIENCE,
    Server,
    cut_variables,
    publish,
    scores,
    spans,
    wait_until,
)

MEGABYTE = 2**20


def texts_of(caller):
    return [f"Case {caller}: " + "aspirin eased breast cancer. " * n for n in range(caller + 2)]


def assert_threads_agree_with(local, tagger):
    together = threading.Barrier(8)

    def tag(caller):
        together.wait(PATIENCE)
        return tagger.tag(texts_of(caller))

    with ThreadPoolExecutor(8) as pool:
        for caller, found in enumerate(pool.map(tag, range(8))):
            expected = local.tag(texts_of(caller))
            assert scores(expected) and spans(found) == spans(expected)
            assert scores(found) == pytest.approx(scores(expected), abs=1e-4)


@pytest.mark.parametrize("engine", ["numpy", "tensorflow"])
def test_threads_share_a_fresh_local_tagger(local, export, engine):
    with Tagger.load(export, engine=engine) as tagger:
        assert_threads_agree_with(local if engine == "tensorflow" else Tagger.load(export), tagger)


def test_threads_share_a_fresh_connection(local, server):
    with connect(server.target, NAME, timeout=PATIENCE) as tagger:
        assert_threads_agree_with(local, tagger)


def growth_over_new_words(tagger, memory):
    """What the last 16,000 of 20,000 texts add to memory, in requests of ever new shapes."""
    readings = []
    for first in range(0, 20_000, 250):
        texts = [
            f"zq{n} gout" + " and" * (n % (3 + first // 999)) for n in range(first, first + 250)
        ]
        assert len(tagger.tag(texts)) == 250
        readings.append(memory())
    return readings[-1] - max(readings[:16])


def own_memory():
    return psutil.Process().memory_info().rss


def in_a_new_process(measure, export):
    """This process's memory also moves with the heap and the threads that other tests left."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, export).result()


def growth_of_a_session(export):
    with Tagger.load(export, engine="tensorflow") as tagger:
        graph = tagger._backend._export._session.graph
        operations = graph.version
        return growth_over_new_words(tagger, own_memory), graph.version - operations


def test_new_words_grow_neither_a_sessions_memory_nor_its_graph(export, monkeypatch):
    # A tagger turns oneDNN off, which keeps a kernel for each shape. Here it is too late for that.
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "0")
    memory, operations = in_a_new_process(growth_of_a_session, export)
    assert memory < 50 * MEGABYTE and operations == 0


def growth_of_the_numpy_engine(export):
    with Tagger.load(export, engine="numpy", threads=1) as tagger:
        for first in range(0, 34_000, 1_000):  # fills its cache of words
            tagger.tag([f"yq{n}" for n in range(first, first + 1_000)])
        return growth_over_new_words(tagger, own_memory)


def test_new_words_do_not_grow_the_numpy_engine(export):
    assert in_a_new_process(growth_of_the_numpy_engine, export) < 20 * MEGABYTE


def test_new_words_do_not_grow_the_server(server):
    with connect(server.target, NAME, timeout=PATIENCE) as tagger:
        assert growth_over_new_words(tagger, server.memory) < 50 * MEGABYTE


def test_no_request_fails_while_a_good_and_a_corrupt_version_arrive(local, export, tmp_path):
    shutil.copytree(export, tmp_path / "1")
    expected, rounds, done = spans(local.tag(texts_of(2))), [0] * 16, threading.Event()

    def call(client):
        # A bare stub, since our client's retries would hide a dropped request.
        while not done.wait(0.2):
            reply = server.predict({"text": texts_of(2)}, outputs=["count"])
            assert reply["count"].tolist() == [len(found) for found in expected]
            rounds[client] += 1

    def await_a_round():
        before = list(rounds)
        wait_until(lambda: all(c.done() or rounds[n] > before[n] for n, c in enumerate(clients)))

    with Server(tmp_path, "--grpc_max_threads=2") as server, ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(call, client) for client in range(16)]
        try:
            await_a_round()
            publish(export, tmp_path, 2)
            server.await_serving(2)
            publish(export, tmp_path, 3, damage=cut_variables)
            server.await_failure(3)
            await_a_round()
        finally:
            done.set()
        assert [client.exception() for client in clients] == [None] * 16
