"""One file, so that one Java process is the driver of every test."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from keras_orthner.bulk.model_files import read_model_files
from keras_orthner.commands import shell
from keras_orthner.errors import OrthnerError
from keras_orthner.stored import MAX_CHARACTERS, find_export
from serving.cluster import shipping
from serving.cluster.session import missing_requirement, spark_context
from serving.spark import _main, with_entities
from tests.keras_orthner.bulk.inputs import TEXTS, baseline, contents, save
from tests.linking import isolate
from tests.serving.harness import free_ports, wait_until
from tests.support import assert_one_line_error, run_module

LOOPBACK = "127.0.0.1"
SMALL_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # starts with far less work
needs_spark = pytest.mark.skipif(bool(missing_requirement()), reason=str(missing_requirement()))


@pytest.fixture(scope="module", autouse=True)
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.executor.memory": "512m",
        "spark.local.dir": folder,
        "spark.sql.warehouse.dir": folder,
        "spark.sql.artifact.isolation.enabled": "false",
    }
    save(folder, {"spark-defaults.conf": "".join(f"{k} {v}\n" for k, v in settings.items())})
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, folder)
        patch.setenv("SPARK_CONF_DIR", str(folder))
        patch.setenv("SPARK_LOCAL_IP", LOOPBACK)
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("JAVA_TOOL_OPTIONS", SMALL_JAVA)
        yield


@pytest.fixture
def spark_command(sample_run, capsys):
    def command(*arguments, status=0):
        words = list(map(str, ["--model", sample_run, *arguments]))
        result, said = shell.run(lambda: _main(words)), capsys.readouterr().err
        assert result == status, said
        return said

    return command


@needs_spark
class TestLocalMode:
    @pytest.fixture(scope="class")
    @staticmethod
    def spark():
        from pyspark.sql import SparkSession

        with spark_context(None, 1) as context:
            session = SparkSession(context)
            yield session
            session.stop()

    def test_the_output_is_that_of_orthner_tag(self, spark, spark_command, tag):
        save(baseline(Path("in"), 2, large=True), {"cut.xml.gz": b"\x1f\x8b", "a/b.txt": TEXTS[0]})
        options = ("--labels", "Disease,Gene", "--min-score", 0.2)
        tag("in", "--output", "plain", *options, status=3)
        said = spark_command("in", "--output", "out", *options, status=3)
        assert "cut.xml.gz: the compressed data is cut short" in said
        assert "3 tagged, 0 finished earlier, 1 failed" in said
        assert contents(Path("out"), record=True) == contents(Path("plain"), record=True)
        assert "3 finished earlier" in tag("in", "--output", "out", *options, status=3)
        assert spark.sparkContext.uiWebUrl is None

    def test_terms_reach_the_workers(self, spark, spark_command, tag):
        save(Path(), {"in/a.txt": TEXTS[0], "a.csv": "name,label,id\ncause,Verb,V:1\n"})
        options = ("--terms", "a.csv", "--to", "csv", "--sentence")
        tag("in", "--output", "plain", *options)
        spark_command("in", "--output", "out", *options)
        assert contents(Path("out"), record=True) == contents(Path("plain"), record=True)
        assert b'"Verb","cause",1.0,"V:1"' in contents(Path("out"))["a.csv"]
        frame = spark.createDataFrame([TEXTS[:1]], ["text"])
        tagged = with_entities(frame, terms=["a.csv"], labels=["Verb"])
        Path("a.csv").unlink()
        [found] = tagged.first().entities
        assert (found.text, found.concepts[0].id) == ("cause", "V:1")

    def test_a_workers_refusal_is_one_line(self, spark, spark_command, tmp_path):
        inputs = baseline(tmp_path / "in", 1)
        said = spark_command(inputs, "--output", tmp_path / "out", "--labels", "Gen", status=2)
        assert said.startswith("error: The model has no label 'Gen'")
        assert said.count("\n") == 1

    def test_a_dataframe_gets_entities_without_the_drivers_disk(
        self, spark, tag, tagger, sample_run, tmp_path
    ):
        texts = [*(f"😀 {text}".encode() for text in TEXTS), b""]
        untaggable = [None, b"\xff gout", b"x" * (MAX_CHARACTERS + 1)]
        rows = list(enumerate([*untaggable, *texts]))
        frame = spark.createDataFrame(rows, "row int, raw binary")
        frame = frame.selectExpr("row", "cast(raw as string) as `the.text`")
        model = shutil.copytree(find_export(sample_run), tmp_path / "model")
        tagged = with_entities(frame, "the.text", model=model, labels=["Disease"])
        shutil.rmtree(model)
        assert tagged.columns == ["row", "the.text", "entities"]
        found = dict(tagged.select("row", "entities").collect())
        expected = tagger.tag(map(bytes.decode, texts), labels=["Disease"])
        assert [found[row] for row in range(3)] == [None] * 3
        assert any(found.values())
        for row, document in enumerate(expected, start=3):
            assert [tuple(entity) for entity in found[row]] == [
                (*entity[:4], pytest.approx(entity.score, abs=1e-5)) for entity in document.entities
            ]

    def test_linking(self, spark, spark_command, tag, sample_run):
        save(Path(), {"in/a.txt": TEXTS[0], "own.csv": "name,id\nbreast cancer,LAB:1\n"})
        tag("in", "--output", "plain", "--vocabulary", "own.csv")
        spark_command("in", "--output", "out", "--vocabulary", "own.csv")
        assert contents(Path("out"), record=True) == contents(Path("plain"), record=True)
        assert b"LAB:1" in contents(Path("out"))["a.jsonl"]
        frame = spark.createDataFrame([(TEXTS[0],)], ["text"])
        [row] = with_entities(frame, model=sample_run, vocabularies=["own.csv"]).collect()
        assert row.entities[-1].concepts[0].asDict() == {
            "id": "LAB:1",
            "name": "breast cancer",
            "score": 1,
        }

    def test_a_worker_loads_the_model_once(self, spark, sample_run):
        model = shipping.ship(spark.sparkContext, read_model_files(find_export(sample_run)))
        tasks = spark.sparkContext.parallelize(range(3), 3)
        loads = tasks.map(lambda _: (os.getpid(), id(model.tagger()))).collect()
        assert len(set(loads)) == len(dict(loads)) < 3

    @pytest.mark.parametrize(
        ("columns", "options", "words"),
        [
            ("1 as text", {}, "no single column of strings"),
            ("'a' as text, 1 as Entities", {}, "already has"),
            ("'a' as text", {"labels": ["Gen"]}, "no label 'Gen'"),
        ],
    )
    def test_a_mistake_shows_before_a_job(self, spark, tag, sample_run, columns, options, words):
        with pytest.raises(OrthnerError, match=words):
            with_entities(spark.sql(f"select {columns}"), model=sample_run, **options)


def kill_tree(process):
    family = [process, *process.children(recursive=True)] if process.is_running() else []
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()


@contextmanager
def daemon(role, log, ready, *arguments):
    from pyspark.find_spark_home import _find_spark_home

    launcher = Path(_find_spark_home(), "bin", "spark-class")
    command = [launcher, f"org.apache.spark.deploy.{role}", "--host", LOOPBACK, "--webui-port", 0]
    with log.open("wb") as file:
        process = psutil.Popen(
            list(map(str, [*command, *arguments])),
            stdout=file,
            stderr=subprocess.STDOUT,
            env={**os.environ, "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"},
        )
    try:
        wait_until(lambda: process.poll() is not None or ready in log.read_text())
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        kill_tree(process)
        process.wait()


@needs_spark
def test_a_cluster_that_loses_a_worker_gives_the_same_output(tag, spark_command, tmp_path):
    baseline(Path("in"), 6, citations=20, large=True)
    tag("in", "--output", "plain")
    (port,) = free_ports(1)
    master = f"spark://{LOOPBACK}:{port}"
    over = threading.Event()
    with ThreadPoolExecutor(1) as background, ExitStack() as stack:
        stack.callback(over.set)
        stack.enter_context(daemon("master.Master", Path("m.log"), "ALIVE", "--port", port))
        workers = []
        for name in "ab":
            arguments = ("--cores", 1, "--memory", "512m", "--work-dir", tmp_path / name, master)
            started = daemon(
                "worker.Worker", Path(f"{name}.log"), "Starting Spark worker", *arguments
            )
            workers.append(stack.enter_context(started))

        def has_task(worker):
            """Its executor has a Python daemon, and that has forked for a task."""
            return len(worker.children(recursive=True)) >= 3

        def kill_a_busy_worker():
            while not any(map(has_task, workers)):
                assert not over.wait(0.2), "no worker was seen with a task"
            victim = next(filter(has_task, workers))
            for process in (p for w in workers for p in (w, *w.children(recursive=True))):
                assert_listens_on_loopback(process)
            kill_tree(victim)
            return len(list(Path("out").glob("*.jsonl")))

        finished_at_the_kill = background.submit(kill_a_busy_worker)
        said = spark_command("in", "--output", "out", "--master", master)
    assert finished_at_the_kill.result() < 6
    assert "6 tagged" in said
    assert contents(Path("out"), record=True) == contents(Path("plain"), record=True)


def assert_listens_on_loopback(process):
    with suppress(psutil.NoSuchProcess):
        hosts = {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
        assert hosts <= {LOOPBACK, f"::ffff:{LOOPBACK}"}


@pytest.mark.parametrize(
    ("variables", "words"),
    [({"PATH": "", "JAVA_HOME": ""}, "Spark needs Java"), ({"JAVA_HOME": "absent"}, "JAVA_HOME")],
)
def test_without_java_one_line_says_so(tmp_path, variables, words):
    pytest.importorskip("pyspark")
    result = run_module("serving.spark", tmp_path, "--output", tmp_path / "out", env=variables)
    assert_one_line_error(result, words)
    assert list(tmp_path.iterdir()) == []


def test_without_pyspark_the_extra_is_named(spark_command, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert "'.[spark]'" in spark_command("in", "--output", "out", status=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("in", "--output DIR"),
        ("--output out", "INPUT"),
        ("in --output out --master 127.0.0.1:7077", "spark://HOST:PORT"),
        ("in --output out --master spark://127.0.0.1", "spark://HOST:PORT"),
    ],
)
def test_a_mistake_in_the_arguments_is_one_line(spark_command, arguments, words):
    assert words in spark_command(*arguments.split(), status=2)
