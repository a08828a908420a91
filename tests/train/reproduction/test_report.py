from dataclasses import replace

import pytest

from keras_orthner.errors import FileError
from keras_orthner.evaluation.bootstrap import METRICS
from keras_orthner.scoring import Counts
from keras_orthner.settings import ARCHITECTURES
from train.reproduction.claim import claim_rows
from train.reproduction.estimate import estimate
from train.reproduction.fingerprints import settings_of, vectors_digest
from train.reproduction.paper import PUBLISHED
from train.reproduction.plan import Cell, plan
from train.reproduction.report import write_report
from train.reproduction.results import Result, pack, read_results, write_result

FULL, PLAIN = "orth-cnn-bilstm", "cnn-bilstm"
SETTINGS = {"recipe": {"name": "paper", "epochs": 9}, "vectors": "none", "data": "a"}


def result(corpus="ncbi", architecture=FULL, seed=1, right=8):
    """Each of 20 documents has 10 mentions and 10 predictions, and 2 unseen names."""
    counts = Counts(right, 10 - right, 10 - right)
    scores = {metric: getattr(counts, metric) for metric in METRICS}
    return Result(
        *(corpus, architecture, seed, "print", SETTINGS, scores, scores, None, 50.0),
        best_epoch=2,
        dev_f1_by_epoch=[40.0, 80.0, 70.0],
        loss_by_epoch=[3.0, 2.0, 1.0],
        train_seconds=60,
        train_tokens_per_second=1000,
        test_counts=pack([counts] * 20),
        unseen_counts=pack([Counts(1, 0, 1)] * 20),
    )


def rows(results, folder):
    write_report(results, folder)
    lines = (folder / "report.md").read_text(encoding="utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "|" in line]


def test_default_plan_starts_with_the_claim():
    cells = list(map(str, plan(PUBLISHED, ARCHITECTURES, None)))
    assert cells[:2] == [f"ncbi-{FULL}-1", f"ncbi-{PLAIN}-1"]
    assert cells[5:9] == [f"ncbi-{name}-{seed}" for seed in (2, 3) for name in (FULL, PLAIN)]
    assert [cell.split("-")[0] for cell in cells[9:]] == ["bionlp09"] * 5 + ["bc2gm"] * 5


def test_given_seeds_apply_to_every_cell_once():
    assert plan(["bc2gm", "bc2gm"], ["bilstm"], [0, 7, 7]) == [
        Cell("bc2gm", "bilstm", 0),
        Cell("bc2gm", "bilstm", 7),
    ]


def test_estimate_prefers_finished_runs_of_the_same_architecture():
    cells, tokens = [Cell("bc2gm", FULL, 1)], {"bc2gm": 80_000}
    assert "about 02:00, at a rough 8,000" in estimate(cells, [], tokens, 9)
    fast = replace(result(architecture="bilstm"), train_tokens_per_second=8000)
    assert "about 01:00, going by" in estimate(cells, [fast], tokens, 9)
    assert "about 04:30, going by" in estimate(cells, [fast, result()], tokens, 9)


def test_report_has_spread_and_the_cells_not_run(tmp_path):
    table = rows([result(seed=1, right=8), result(seed=2, right=9)], tmp_path)
    assert [FULL, "2", *["85.00 ± 7.07"] * 3, "86.67 / 81.98 / 84.26", "+0.74"] in table
    assert sum(row[2:5] == ["not run"] * 3 and "/" in row[5] for row in table) == 14
    assert (tmp_path / "curves.svg").read_text(encoding="utf-8").count("not run") == 2


def test_report_scores_bc2gm_both_ways(tmp_path):
    lenient = {"precision": 91.0, "recall": 89.0, "f1": 90.0}
    table = rows([replace(result("bc2gm"), test_with_alternatives=lenient)], tmp_path)
    assert [FULL, "1", "91.00", "89.00", "90.00", "80.00"] in table


def test_claim_compares_only_the_seeds_that_both_have():
    results = [result(seed=seed, right=right) for seed, right in ((1, 8), (2, 9), (3, 0))]
    results += [result(architecture=PLAIN, seed=seed, right=7) for seed in (1, 2)]
    f1, _, _, unseen = claim_rows(results)
    assert f1 == [
        "F1",
        "2",
        "85.00",
        "70.00",
        "+15.00",
        "+15.00 to +15.00",
        "0.001",
        "+10.00, +20.00",
    ]
    assert unseen[2:7] == ["50.00", "50.00", "+0.00", "+0.00 to +0.00", "1.000"]
    assert not list(claim_rows(results[2:]))


def test_results_round_trip(tmp_path):
    kept = [replace(result("bc2gm"), settings={**SETTINGS, "data": "b"}), result()]
    for each in kept:
        write_result(each, tmp_path)
    assert read_results(tmp_path, {"ncbi": SETTINGS}) == kept


@pytest.mark.parametrize(("corpus", "key"), [("ncbi", "data"), ("bc2gm", "vectors")])
def test_result_with_other_settings_is_refused(tmp_path, corpus, key):
    write_result(replace(result(corpus), settings={**SETTINGS, key: "other"}), tmp_path)
    with pytest.raises(FileError, match=rf"{corpus}-{FULL}-1.json: .*other settings \({key}\)"):
        read_results(tmp_path, {"ncbi": SETTINGS})


@pytest.mark.parametrize("content", [b"", b"[]", b'{"corpus": "ncbi"}', b"\xff"])
def test_damaged_result_is_named(tmp_path, content):
    (tmp_path / "cell.json").write_bytes(content)
    with pytest.raises(FileError, match=r"cell\.json: this is no result"):
        read_results(tmp_path, {"ncbi": SETTINGS})


def test_new_recipe_option_matters_only_when_it_is_on():
    def settings(**options):
        return settings_of({"recipe": {"epochs": 9, **options}, "data": {}}, "none", 1)

    assert settings() == settings(new=0.0) != settings(new=0.1)


def test_vectors_are_known_by_content(tmp_path):
    for name, content in {"a": "gout 1", "moved": "gout 1", "b": "gout 2"}.items():
        (tmp_path / name).write_text(content)
    first, moved, other = (vectors_digest(str(tmp_path / name)) for name in ("a", "moved", "b"))
    assert first == moved != other
