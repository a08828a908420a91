import random
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from keras_orthner.bulk.job import Task
from keras_orthner.bulk.local import share_out
from keras_orthner.bulk.plan import bundle
from tests.keras_orthner.bulk.inputs import TEXTS, baseline, contents, save
from tests.serving.harness import wait_until

OUT = Path("out")


@contextmanager
def started(model, threads):
    arguments = ["tag", "in", "--output", OUT, "--model", model, "--threads", threads]
    command = [sys.executable, "-m", "keras_orthner", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def is_over(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outputs():
    return {name: file for name, file in contents(OUT).items() if not name.startswith(".")}


def test_killed_at_random_moments_and_rerun_it_gives_an_undisturbed_runs_bytes(tag, sample_run):
    baseline(Path("in"), 4, citations=300, large=True)
    save(Path("in"), {f"{number}.txt": f"{number}. {TEXTS[number % 3]}" for number in range(300)})
    tag("in", "--output", "undisturbed")
    whole = contents(Path("undisturbed"))
    chance = random.Random(0)
    # Once as two processes start to finish files, then twice among the small files in one.
    for threads, enough in (
        (4, 1),
        (1, chance.randrange(10, 100)),
        (1, chance.randrange(150, 250)),
    ):
        with started(sample_run, threads) as run:
            wait_until(
                lambda n=enough: run.poll() is not None or len(list(OUT.glob("*.jsonl"))) >= n
            )
            workers = psutil.Process(run.pid).children() if threads == 4 else []
            time.sleep(chance.uniform(0, 0.02))
            run.kill()
            assert run.wait() in (0, -9), run.stderr.read()
            assert len(workers) >= 2 or threads == 1
            wait_until(lambda workers=workers: all(map(is_over, workers)))
        assert outputs()
        assert outputs().items() <= whole.items()
    tag("in", "--output", OUT)
    assert contents(OUT, record=True) == contents(Path("undisturbed"), record=True)


def test_a_killed_worker_stops_the_run_with_one_line(tmp_path, monkeypatch, sample_run):
    monkeypatch.chdir(tmp_path)
    baseline(Path("in"), 2, large=True)
    with started(sample_run, 4) as run:

        def workers():
            children = psutil.Process(run.pid).children()
            return [child for child in children if "--multiprocessing-fork" in child.cmdline()]

        wait_until(lambda: len(workers()) == 2)
        workers()[0].kill()
        said = run.stderr.read()
        assert run.wait() == 2
    assert said.splitlines()[-1].startswith("error: A worker was killed")
    assert "Traceback" not in said


@pytest.mark.parametrize(("cores", "processes"), [(4, 2), (5, 2), (16, 3), (256, 128)])
def test_every_core_goes_to_one_process(cores, processes):
    shares = share_out(cores, processes)
    assert (sum(shares), len(shares)) == (cores, processes)
    assert max(shares) - min(shares) <= 1


def test_large_files_go_first_and_alone_and_small_ones_together():
    sizes = [*[1_000] * 5000, 30_000_000, 40_000_000]
    bundles = bundle([Task(None, size, str(number)) for number, size in enumerate(sizes)])
    assert [len(tasks) for tasks in bundles] == [1, 1, 2000, 2000, 1000]
    assert bundles[0][0].size == 40_000_000
