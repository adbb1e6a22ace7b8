"""A real Dask scheduler and two workers on loopback."""

import json
import os
import shutil
from contextlib import ExitStack
from importlib import import_module, reload

import pytest

import cdabench
import faulty
from cdabench.runs import pools
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from waiting import free_port, lines, listening, started, wait_until

distributed = pytest.importorskip("distributed")

EDITED = """
import faulty
FITS = []
class Edited(faulty.Votes):
    def score(self, view, rng):
        assert not FITS
        FITS.append(view)
        return {}super().score(view, rng)
"""


def test_a_run_survives_a_killed_worker_and_a_crashing_model(tmp_path, faulty_env, write):
    port, log = free_port(), tmp_path / "fits.log"
    address = f"tcp://127.0.0.1:{port}"
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    # The workers get no cache, mirror or workspace: a task must bring all that it needs.
    nowhere = dict.fromkeys(("CDABENCH_CACHE", "CDABENCH_MIRROR", "CDABENCH_WORKSPACE"), os.devnull)
    with ExitStack() as stack:

        def start(*arguments, env):
            return stack.enter_context(started(*arguments, cwd=tmp_path, env=faulty_env | env))

        start("dask", "scheduler", "--port", port, *quiet, env=nowhere)
        wait_until(lambda: listening(port))
        workers = [
            start("dask", "worker", address, "--nthreads", 1, *quiet, env=nowhere) for _ in "ab"
        ]
        arguments = ["--model", "counted,crashes", "--dataset", "demo", "--scheduler", address]
        arguments += ["--param", f"log={log}", "--param", "hold=1", "--json"]
        run = start("cdabench", "run", *arguments, env={})
        wait_until(lambda: len(lines(log)) == 2)
        os.killpg(workers[0].pid, 9)
        log.with_suffix(".go").touch()
        counted, crashes, *controls = json.loads(run.communicate(timeout=200)[0])

        # The worker must follow each edit, and keep nothing from fit to fit.
        flips = []
        for sign in "+-":
            write("edited.py", EDITED.format(sign))
            model = reload(import_module("edited")).Edited
            flips.append(cdabench.run(model, "demo", scheduler=address, controls=False).iloc[0])
    assert flips[0].auc == pytest.approx(1 - flips[1].auc) != 0.5
    assert len(lines(log)) == 5 + 1
    local = cdabench.run_records(faulty.Votes, "demo", controls=False)[0]
    assert counted["metrics"]["matched_auc"]["folds"] == local.metrics["matched_auc"].folds
    assert "SIGKILL" in crashes["error"]
    assert {each["status"] for each in controls} == {"finished"}


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(pools, "CONNECT_SECONDS", 0.2)
    with pytest.raises(cdabench.InputError, match="No Dask scheduler answers"):
        cdabench.run("gip-rls", "demo", scheduler=f"tcp://127.0.0.1:{free_port()}")


def test_a_secured_cluster_works_and_its_workers_need_no_copy_of_the_model(write, fit, tmp_path):
    pytest.importorskip("cryptography")
    write("far/far_model.py", EDITED.format("SIGN *") + "from far_helper import SIGN")
    write("far/far_helper.py", "SIGN = 1")
    job = Job(cdabench.get_model("far/far_model.py"), cdabench.split("demo", "temporal", repeats=1))
    job.key("cpu")
    shutil.rmtree("far")
    options = {"host": "127.0.0.1", "protocol": "tls", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, security=True, **options
    ) as cluster:
        execution = Execution(scheduler=cluster.scheduler_address)
        with pytest.raises(cdabench.InputError, match="needs credentials"):
            execute([job], tmp_path, execution)
        with distributed.Client(cluster):
            (first,) = execute([job], tmp_path, execution)
            assert execute([job], tmp_path, execution) == [first]
    assert first.metrics == fit(faulty.Votes).metrics
