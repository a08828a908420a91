import json
from dataclasses import replace

import pytest

from benchmarks.abstracts import draw_abstracts
from benchmarks.plot import draw
from benchmarks.rounds import median_round, schedule
from benchmarks.speed_tables import ratios, speed_tables
from benchmarks.systems import SYSTEMS
from benchmarks.workers.matrix_limit import token_flops
from keras_orthner.settings import ModelConfig, Sizes, Task
from tests.support import ROOT, assert_one_line_error, run_module

RESULTS = {
    "recipe": "default",
    "trained_on": "ncbi",
    "abstracts": 5000,
    "cores": 2,
    "machine": "a machine",
    "systems": {
        "ours": {"abstracts": 5000, "tokens_per_second": 9000, "f1": 85.0},
        "bert": {"abstracts": 100, "tokens_per_second": 30},
    },
}


@pytest.fixture
def text(tmp_path):
    """120 distinct lines of 6 tokens, each there twice."""
    path = tmp_path / "abstracts.txt"
    path.write_text("".join(f"Aspirin eased gout in {n} patients\n" for n in range(120)) * 2)
    return path


def test_no_abstract_is_used_twice(text):
    drawn = [line for lines in draw_abstracts([text], 9) for line in lines]
    assert len(drawn) == len(set(drawn)) == 120


def test_tables_mark_samples_and_give_only_measured_ratios():
    found = ratios(RESULTS["systems"])
    assert found == {"tagging, against BERT-base": 300}
    lines = speed_tables({**RESULTS, "ratios": found}).splitlines()
    [sampled] = [line for line in lines if "(random sample)" in line]
    assert "BERT-base" in sampled


def test_plot_sets_published_scores_apart():
    points = {c.get_label(): c.get_offsets().tolist() for c in draw(RESULTS).axes[0].collections}
    assert points == {"F1 measured": [[9000, 85.0]], "F1 published": [[30, 89.71], [30, 85.63]]}


def test_a_token_costs_the_recurrent_and_the_output_products():
    config = ModelConfig("bilstm", (Task("task", ("Disease",)),), Sizes(units=3), 2, 0, 2, 2)
    assert token_flops(config) == 2 * (2 * 3 * 12 + 6 * 5)
    assert token_flops(replace(config, architecture="feedforward")) == 2 * 6 * 5


def test_our_tagger_is_measured_between_the_peers():
    order = schedule({"ours", "spacy", "bert"}, 3)
    assert order == ["ours", "spacy", "ours", "bert", "ours"]


@pytest.mark.parametrize("rounds", [1, 3, 5])
def test_every_system_is_measured(rounds):
    order = schedule(SYSTEMS, rounds)
    assert set(order) == set(SYSTEMS)
    assert (order.count("command"), order.count("bert")) == (rounds, 1)


@pytest.mark.parametrize(("speeds", "median"), [((90, 70, 80), 80), ((90, 70), 70)])
def test_the_median_round_counts_and_the_highest_peak(speeds, median):
    rounds = [{"tokens_per_second": speed, "peak_mb": 10 * speed} for speed in speeds]
    expected = {"tokens_per_second": median, "peak_mb": 900, "slowest": 70, "fastest": 90}
    assert median_round(rounds) == expected


def test_command_measures_a_run(text, sample_run, tmp_path):
    options = ("--model", sample_run, "--abstracts", 9, "--only", "ours", "--output", tmp_path)
    options += ("--rounds", 1)
    printed = run_module("benchmarks.speed", text, *options, cwd=ROOT, check=True).stdout
    ours = json.loads((tmp_path / "speed.json").read_bytes())["systems"]["ours"]
    assert ours["tokens"] == 9 * 6
    assert ours["f1"] == json.loads((sample_run / "metrics.json").read_bytes())["test"]["f1"]
    assert printed == (tmp_path / "speed.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("only", "message"), [("ours", "120 distinct lines"), ("bert", "--peers")])
def test_mistake_is_found_before_measuring(text, sample_run, tmp_path, only, message):
    options = ("--model", sample_run, "--only", only, "--output", tmp_path / "out")
    assert_one_line_error(run_module("benchmarks.speed", text, *options, cwd=ROOT), message)
    assert not (tmp_path / "out").exists()
