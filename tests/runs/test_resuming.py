"""Reusing finished work, and resuming after an interruption."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil
import pytest

import cdabench
import faulty
from cdabench.protocols.mistakes import Mistake, Mistakes
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from cdabench.runs.pools import LocalPool
from waiting import alive, lines, started, wait_until


@pytest.mark.parametrize("how", ["ctrl-c", "kill -9"])
def test_an_interrupted_run_resumes_and_leaves_nothing_behind(
    how, cli, faulty_env, tmp_path, workspace
):
    log = tmp_path / "fits.log"
    arguments = ["run", "--model", "counted", "--dataset", "demo", "--jobs", "1", "--json"]
    arguments += ["--param", f"log={log}", "--param", "hold=4"]

    def staged():
        return len(list(workspace.glob("records/unfinished/*/*/*.json")))

    (temporary := tmp_path / "temporary").mkdir()
    env = faulty_env | {"TMPDIR": str(temporary)}
    with started("cdabench", *arguments, cwd=tmp_path, env=env) as process:
        wait_until(lambda: len(lines(log)) == 4 and staged() == 3)
        assert list(temporary.glob("fit-*"))
        children = psutil.Process(process.pid).children(recursive=True)
        if how == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        assert process.wait(60) != 0
        wait_until(lambda: not any(map(alive, children)), 30)
    assert not list(temporary.glob("fit-*"))

    log.with_suffix(".go").touch()
    result = cli(*arguments, env=faulty_env)
    assert "Resuming with 3 finished" in result.stderr
    assert len(lines(log)) == 4 + 1 + 2  # Before, the refit, and the folds that were left.
    whole = cdabench.run_records(faulty.Votes, "demo", controls=False)[0]
    assert json.loads(result.stdout)[0]["metrics"]["auc"]["folds"] == whole.metrics["auc"].folds
    assert not list(workspace.glob("records/unfinished/*"))
    with closing(sqlite3.connect(workspace / "mlflow.db")) as database:
        assert not database.execute("SELECT * FROM runs WHERE status = 'RUNNING'").fetchall()


def test_finished_work_is_reused_and_failures_are_not(tmp_path):
    log = tmp_path / "later" / "fits.log"

    def run(**options):
        model = faulty.Counted(log=str(log))
        return cdabench.run(
            model, "demo", "temporal", repeats=1, controls=False, jobs=1, **options
        ).iloc[0]

    assert run().status == "failed"
    log.parent.mkdir()
    first = run()
    assert (first.status, run(reuse=True).id, len(lines(log))) == ("finished", first.id, 1)
    assert (run().id, len(lines(log))) == (first.id, 2)
    for fits, change in enumerate(
        [{"seed": 1}, {"params": {"power": 2}}, {"rerun": True}], start=3
    ):
        assert run(**change).id != first.id
        assert len(lines(log)) == fits


def test_the_same_data_under_another_name_gets_its_own_record(demo):
    datasets = (demo, replace(demo, name="copy"))
    found = [
        cdabench.run(faulty.Votes, each, "temporal", repeats=1, controls=False) for each in datasets
    ]
    assert [each.dataset[0] for each in found] == ["demo", "copy"]


STEERED = """
import os
import faulty
class Steered(faulty.Votes):
    name = "steered"
    search_space = {"power": [1.0, 2.0]}
    def score(self, view, rng):
        return int(os.environ["MY_SIGN"]) * super().score(view, rng)
"""


@pytest.fixture
def submitted(monkeypatch):
    """A list that gains an item for each fold that is sent to a worker."""
    tasks = []
    submit = LocalPool.submit
    monkeypatch.setattr(
        LocalPool, "submit", lambda pool, task: tasks.append(task) or submit(pool, task)
    )
    return tasks


@pytest.mark.parametrize("kind", ["plain", "tuned", "loocv", "audited"])
def test_one_fold_is_refitted_and_decides(kind, write, workspace, monkeypatch, submitted):
    write("steered.py", STEERED)
    if kind == "loocv":
        split = cdabench.split(cdabench.testing.synthetic_dataset(30, 12, 60), "loocv")
        split = replace(split, folds=split.folds[:5])
    else:
        split = cdabench.split("demo")
    order = tuple(map(np.arange, split.dataset.shape))
    mistakes = Mistakes((Mistake.FILE_ORDER,), order) if kind == "audited" else None
    job = Job(cdabench.get_model("steered.py"), split, 2 if kind == "tuned" else 0, mistakes)

    def run(sign):
        monkeypatch.setenv("MY_SIGN", sign)
        submitted.clear()
        return execute([job], workspace / "records", Execution(jobs=1))[0], len(submitted)

    first, _ = run("1")
    assert run("1") == (first, 1)
    flipped, fits = run("-1")
    assert fits == 5
    assert first.mean("auc_all") > 0.5 > flipped.mean("auc_all")


def test_the_newest_run_stands_on_the_board_and_is_the_one_reused(write, fit, monkeypatch):
    write("steered.py", STEERED)
    for sign in ("1", "-1", "1"):
        monkeypatch.setenv("MY_SIGN", sign)
        record = fit("steered.py")
        assert (record.mean("matched_auc") > 0.5) == (sign == "1")
        board = cdabench.leaderboard()
        assert (list(board.label), list(board.auc)) == (["steered"], [record.mean("auc")])
    monkeypatch.setenv("MY_SIGN", "not a number")
    assert fit("steered.py").error.startswith("Refit of fold 1: ValueError")
    assert fit("steered.py", reuse=True).id == record.id


def test_a_shipped_model_is_reused_without_a_fit_unless_it_is_patched(fit, submitted, monkeypatch):
    first = fit("gip-rls")
    assert (fit("gip-rls").id, len(submitted)) == (first.id, 1)
    assert first.versions["numpy"] == np.__version__
    kind = type(cdabench.get_model("gip-rls"))
    monkeypatch.setattr(kind, "score", lambda _, view, rng: view.links)
    patched = fit("gip-rls")
    assert patched.mean("auc") == 0.5 != first.mean("auc")
    assert (fit("gip-rls").id, len(submitted)) == (patched.id, 3)


def test_a_plan_says_what_is_unchecked_and_fits_nothing(write, monkeypatch, submitted):
    write("steered.py", STEERED)
    write("s.toml", "models = ['steered.py', 'rwr']\ndatasets = 'demo'\nprotocols = 'temporal'")
    monkeypatch.setenv("MY_SIGN", "1")
    cdabench.suite("s.toml", jobs=1)
    submitted.clear()
    assert list(cdabench.plan_suite("s.toml").status[:2]) == ["unchecked", "finished"]
    assert set(cdabench.plan_suite("s.toml", reuse=True).status) == {"finished"}
    assert not submitted
