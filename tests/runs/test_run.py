"""``run``, from the command line and from Python."""

import json
import os
import pickle
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
import pytest

import cdabench
import faulty
from cdabench import split
from cdabench.metrics.evaluation import evaluate_fold
from cdabench.metrics.values import METRICS
from cdabench.records.record_files import read_records
from cdabench.runs.job import Job
from cdabench.runs.worker import Worker


def by_model(result):
    return {each["model"]: each for each in json.loads(result.stdout)}


def test_results_ignore_worker_count_run_order_and_hash_seed(cli):
    def run(models, jobs):
        arguments = f"run --model {models} --dataset demo --jobs {jobs} --workspace w{jobs} --json"
        arguments += " --param epochs=10"
        found = by_model(cli(*arguments.split(), env={"PYTHONHASHSEED": str(jobs)}))
        return {name: each["metrics"] for name, each in found.items()}

    one, two = run("mhda,gip-rls", 1), run("GIP-RLS,mhda", 2)
    assert one == two
    assert one["gip-rls"]["matched_auc"]["mean"] > 0.65
    assert one["null-orphan"]["matched_auc"]["folds"] == [0.5] * 5


def test_the_controls_on_real_data_and_the_board(cli, real_data):
    runs = by_model(cli("run", "--model", "gip-rls", "--dataset", "circr2disease", "--json"))
    assert next(iter(runs)) == "gip-rls"
    assert runs["gip-rls"]["counts"] == {"circrnas": 561, "diseases": 100, "links": 607}
    assert set(runs["gip-rls"]["metrics"]) == set(METRICS)

    def mean(model, metric):
        return runs[model]["metrics"][metric]["mean"]

    assert mean("null-orphan", "auc") == pytest.approx(0.883, abs=0.015)
    assert mean("null-orphan", "matched_auc") == 0.5
    assert mean("null-popularity", "auc") == pytest.approx(0.755, abs=0.015)
    assert mean("null-name-format", "auc") > 0.75
    assert mean("null-name-format", "matched_auc") == pytest.approx(0.5, abs=0.02)
    board = cli("leaderboard").stdout
    assert f"{mean('gip-rls', 'auc'):.3f}" in board
    assert max(map(len, board.splitlines())) <= 80


def test_each_faulty_model_fails_alone_with_its_cause(cli, faulty_env):
    causes = {
        "raises": "ZeroDivisionError: no luck",
        "exits": "SystemExit",
        "returns-nan": "8640 NaN or infinite scores",
        "transposed": "shape (36, 240), not (240, 36)",
        "crashes": "killed by SIGKILL",
        "huge": "Refused before starting",
        "bad-estimate": "Estimating memory: AttributeError",
    }
    models = ",".join([*causes, "chatty"])
    runs = by_model(
        cli("run", "--model", models, "--dataset", "demo", "--json", env=faulty_env, code=1)
    )
    for name, cause in causes.items():
        assert (runs[name]["status"], runs[name]["metrics"]) == ("failed", {})
        assert cause in runs[name]["error"]
    assert runs["chatty"]["status"] == "finished"
    board = cdabench.leaderboard().set_index("model")
    assert list(board["rank"].dropna().index) == ["chatty"]


def test_a_hang_is_stopped_by_the_timeout():
    found = cdabench.run(faulty.Hangs, "demo", timeout=1, controls=False).iloc[0]
    assert found.status == "failed"
    assert "timeout of 1 s" in found.error


def test_a_worker_that_was_stopped_is_replaced():
    with closing(Worker()) as worker:
        first = worker.run(pickle.dumps(os.getpid))
        assert "code 3" in worker.run(pickle.dumps(partial(os._exit, 3))).cause
        assert not psutil.pid_exists(first)
        assert psutil.pid_exists(worker.run(pickle.dumps(os.getpid)))


def test_metrics_can_be_recomputed_from_the_stored_scores(demo, workspace):
    (record,) = cdabench.run_records(
        faulty.Votes, "demo", "cold-disease", repeats=2, controls=False
    )
    assert read_records(workspace / "records") == [record]
    fold = cdabench.split(demo, "cold-disease", repeats=2).folds[7]
    scores = cdabench.load_scores(record.id, 2, repeat=1)
    assert evaluate_fold(scores, fold).metrics["auc"] == record.metrics["auc"].folds[7]
    assert record.metrics["auc"].sd == pytest.approx(np.std(record.metrics["auc"].folds, ddof=1))
    assert record.metrics["matched_auc_warm"].mean is None
    assert "both ends" in record.metrics["matched_auc_warm"].reason
    assert list(record.resamples) == ["diseases"]


def test_a_missing_input_skips_the_model_with_the_reason(cli, real_data):
    result = cli("run", "--model", "dmccda-like", "--dataset", "circr2cancer", "--json", code=2)
    run = by_model(result)["dmccda-like"]
    assert run["status"] == "skipped"
    assert "sequences" in run["error"]


def test_loocv_is_pooled_and_unranked():
    small = cdabench.testing.synthetic_dataset(30, 12, 60)
    cdabench.run([faulty.Votes, "null-popularity"], small, "loocv", controls=False)
    board = cdabench.leaderboard().set_index("model")
    assert board["rank"].isna().all()
    assert board.matched_auc.isna().all()
    assert board.auc_all["votes"] > board.auc_all["null-popularity"]


def test_a_model_from_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import cdabench\n"
        "class Mine(cdabench.Model):\n"
        "    name = 'mine'\n"
        "    def score(self, view, rng):\n"
        "        return SIGN * view.links @ view.links.T @ view.links\n"
        "for SIGN in (1, -1):\n"
        "    print(cdabench.run(Mine, 'demo', 'temporal', controls=False).matched_auc[0])\n"
    )
    up, down = map(float, subprocess.check_output([sys.executable, script], text=True).split())
    assert up > 0.6
    assert up + down == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": {"sgima": 1}}, "Did you mean sigma"),
        ({"params": {"mhda.epochs": 1}}, "Unknown model in --param"),
        ({"jobs": 0}, "--jobs must be"),
        ({"timeout": -1}, "--timeout must be"),
        ({"device": "tpu"}, "--device must be"),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}, "no effect"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_written(options, message, workspace):
    with pytest.raises(cdabench.InputError, match=message):
        cdabench.run("gip-rls", "demo", **options)
    assert not workspace.exists()


def test_a_wrong_command_line_exits_with_2(cli):
    assert "Did you mean mhda" in cli("run", "--model", "mdha", "--dataset", "demo", code=2).stderr
    assert (
        "KEY=VALUE"
        in cli("run", "--model", "mhda", "--dataset", "demo", "--param", "x", code=2).stderr
    )
    assert "Did you mean leaderboard" in cli("leaderbord", code=2).stderr


def test_verify_accepts_a_true_record_and_rejects_a_flattered_one(cli, workspace):
    options = {"params": {"sigma": 2}, "seed": 3, "cutoff": 2018, "controls": False}
    (record,) = cdabench.run_records("gip-rls", "demo", "temporal", **options)
    assert record.command == (
        "cdabench run --model gip-rls --dataset demo --protocol temporal --cutoff 2018 --seed 3"
        " --repeats 5 --param sigma=2.0"
    )
    path = workspace / "records" / f"{record.id}.json"
    assert cdabench.verify(path).largest_gap.max() == 0
    flattered = json.loads(path.read_text())
    flattered["metrics"]["matched_auc"]["mean"] += 0.01
    path.write_text(json.dumps(flattered))
    rows = json.loads(cli("verify", path, "--json", code=1).stdout)
    assert [row["figure"] for row in rows if not row["agrees"]] == ["matched_auc"]


def test_an_instance_runs_with_its_private_attributes():
    plain, flipped = (faulty.Private(tags=frozenset("edcba")) for _ in range(2))
    flipped._sign = -1
    options = {"params": {"power": 2}, "controls": False}
    up, down = cdabench.run_records([plain, flipped], "demo", "temporal", **options)
    assert up.mean("matched_auc") == pytest.approx(1 - down.mean("matched_auc"))
    assert up.mean("matched_auc") > 0.6
    assert up.model.params["tags"] == list("abcde")


def test_a_file_that_has_a_papers_datasets_name_is_not_taken_for_it(demo, real_data):
    datasets = real_data("circr2disease"), replace(demo, name="circr2disease")
    jobs = [Job(cdabench.get_model("mhda"), split(each)) for each in datasets]
    assert [job.part.published_on_this_data for job in jobs] == [True, False]


def test_redirected_results_are_utf_8_whatever_the_locale(cli, tmp_path):
    pairs = [f"circ{n},disease \u03b2{n % 7}" for n in range(40)]
    (tmp_path / "links.csv").write_text("\n".join(["circRNA,disease", *pairs]), encoding="utf-8")
    arguments = [
        "predict",
        "--model",
        "rwr",
        "--dataset",
        "links.csv",
        "--no-confirm",
        "--format",
        "csv",
    ]
    assert "\u03b2" in cli(*arguments, env={"PYTHONIOENCODING": "cp1252"}).stdout
