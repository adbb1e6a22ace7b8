"""Reusing finished work, and resuming after an interruption."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

import cdabench
import faulty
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

    with started("cdabench", *arguments, cwd=tmp_path, env=faulty_env) as process:
        wait_until(lambda: len(lines(log)) == 4 and staged() == 3)
        children = psutil.Process(process.pid).children(recursive=True)
        if how == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        assert process.wait(60) != 0
        wait_until(lambda: not any(map(alive, children)), 30)

    log.with_suffix(".go").touch()
    result = cli(*arguments, env=faulty_env)
    assert "Resuming with 3 finished" in result.stderr
    assert len(lines(log)) == 4 + 2
    whole = cdabench.run_records(faulty.Votes, "demo", controls=False)[0]
    assert json.loads(result.stdout)[0]["metrics"]["auc"]["folds"] == whole.metrics["auc"].folds
    assert not list(workspace.glob("records/unfinished/*"))
    with closing(sqlite3.connect(workspace / "mlflow.db")) as database:
        assert not database.execute("SELECT * FROM runs WHERE status = 'RUNNING'").fetchall()


def test_finished_work_is_reused_and_failures_are_not(tmp_path):
    log = tmp_path / "later" / "fits.log"

    def run(**options):
        model = faulty.Counted(log=str(log))
        return cdabench.run(model, "demo", "temporal", controls=False, jobs=1, **options).iloc[0]

    assert run().status == "failed"
    log.parent.mkdir()
    first = run()
    assert (first.status, run().id, len(lines(log))) == ("finished", first.id, 1)
    for fits, change in enumerate(
        [{"seed": 1}, {"params": {"power": 2}}, {"rerun": True}], start=2
    ):
        assert run(**change).id != first.id
        assert len(lines(log)) == fits


def test_the_same_data_under_another_name_gets_its_own_record(demo):
    datasets = (demo, replace(demo, name="copy"))
    found = [cdabench.run(faulty.Votes, each, "temporal", controls=False) for each in datasets]
    assert [each.dataset[0] for each in found] == ["demo", "copy"]
