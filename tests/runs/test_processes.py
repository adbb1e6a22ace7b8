"""Each fit has a process of its own, which may have children and takes them with it."""

import builtins
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

import psutil
import pytest
import torch

import cdabench
import faulty
from cdabench.runs import worker
from cdabench.runs.execution import Execution, available_memory
from cdabench.runs.isolation import FitError, run_isolated
from cdabench.runs.model_bundle import ModelBundle
from cdabench.runs.pools import gpu_turn
from waiting import alive, lines, started, wait_until

MODEL = """
import ctypes, os, subprocess, sys, time
import numpy as np
import cdabench
SEEN = {{}}
class Mine(cdabench.Model):
    name = "mine"
    inputs = ("names",)
    search_space = {{"width": cdabench.Range(1, 9)}}
    width: int = 1
    def score(self, view, rng):
        {}
        return view.links
@cdabench.hookimpl
def register_models():
    return [Mine]
"""
CHILDREN = """
        for detached in (False, True):
            child = subprocess.Popen(["sleep", "600"], start_new_session=detached)
            print(child.pid, file=open("pids.txt", "a"), flush=True)
        os.system("(setsid sleep 600 & echo $! >> pids.txt) >/dev/null 2>&1")
"""


@pytest.fixture
def model(write):
    def model(body):
        write("made.py", MODEL.format(body))
        return import_module("made").Mine

    return model


def running(pids):
    return [pid for pid in map(int, pids) if psutil.pid_exists(pid) and alive(psutil.Process(pid))]


def test_a_cache_carries_no_links_from_fold_to_fold(model, fit):
    remembers = model("""
        for name, row in zip(view.names.circrnas, view.links):
            SEEN.setdefault(name, set()).update(view.names.diseases[row > 0])
        return np.array([np.isin(view.names.diseases, [*SEEN[c]]) for c in view.names.circrnas])""")
    assert fit(remembers, "5fold").metrics["auc"].folds == [0.5] * 5


def test_no_trial_sees_what_an_earlier_one_left(model, fit):
    assert fit(model("assert not SEEN; SEEN[1] = 1"), trials=3).status == "finished"


def test_a_data_loader_may_have_workers(model, fit):
    loading = model("""
        from torch.utils.data import DataLoader
        assert sum(DataLoader(range(4), num_workers=1)) == 6""")
    assert fit(loading).error is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("os._exit(0)", "exited with code 0"),
        ("os._exit(0) if os.fork() else time.sleep(600)", "exited with code 0"),
        ("self.weights = 1", "Mine sets self.weights, but a model cannot be changed"),
        ("raise OSError(os.fsdecode(b'caf\\xe9'))", "OSError: caf\\udce9"),
    ],
)
def test_odd_ends_fail_with_their_cause(body, cause, model, fit):
    assert cause in fit(model(body)).error


@pytest.mark.parametrize("end", ["", "        time.sleep(600)"], ids=["return", "timeout"])
def test_children_end_with_their_fit(end, model, fit, tmp_path):
    record = fit(model(CHILDREN + end), timeout=2)
    assert (record.status, len(lines(tmp_path / "pids.txt"))) == (
        "failed" if end else "finished",
        3,
    )
    wait_until(lambda: not running(lines(tmp_path / "pids.txt")), 10)


def test_a_fit_that_holds_the_interpreter_ends_with_a_killed_command(installed, tmp_path):
    held = "        print(os.getpid(), file=open('pids.txt', 'a'), flush=True)\n"
    env = installed(
        "holder", MODEL.format(CHILDREN + held + "        ctypes.PyDLL(None).sleep(600)")
    )
    arguments = ["run", "--model", "mine", "--dataset", "demo", "--protocol", "temporal"]
    with started("cdabench", *arguments, "--repeats", "1", cwd=tmp_path, env=env) as command:
        wait_until(lambda: len(lines(tmp_path / "pids.txt")) == 4)
        command.kill()
        wait_until(lambda: not running(lines(tmp_path / "pids.txt")), 10)


def test_a_model_gets_only_its_declared_inputs_on_every_path(model, fit):
    strict = model("assert view.side.available == ('names',), view.side.available")
    assert [fit(strict).error, fit(strict, trials=2).error] == [None, None]
    assert len(cdabench.predict(strict, "demo", top=1)) == 1
    assert "view.side" not in " ".join(cdabench.check(strict).problem.dropna())


@pytest.mark.parametrize(
    ("groups", "file"),
    [
        ("0::/job/step", "job/memory.max"),
        ("5:cpu:/\n4:memory:/slurm/job", "memory/slurm/memory.limit_in_bytes"),
    ],
)
def test_the_limit_of_a_batch_job_is_heeded(groups, file, tmp_path):
    for path, text in (("proc/self/cgroup", groups), (f"sys/fs/cgroup/{file}", "123456\n")):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(text)
    assert available_memory(tmp_path) == 123456


def test_fits_are_spawned_where_fork_is_unsafe(model, fit, monkeypatch):
    forked = fit(faulty.Votes)
    monkeypatch.setattr(worker, "START_METHOD", "spawn")
    assert fit(faulty.Votes, rerun=True).metrics == forked.metrics
    spawned = model("os._exit(3 if 'spawn_main' in ' '.join(sys.orig_argv) else 4)")
    assert "exited with code 3" in fit(spawned).error


def test_a_pipe_that_breaks_as_on_windows_gives_the_exit_code(monkeypatch):
    def poll(*_arguments):
        raise BrokenPipeError

    monkeypatch.setattr(Connection, "poll", poll)
    monkeypatch.setattr(multiprocessing, "Process", multiprocessing.get_context("fork").Process)
    with pytest.raises(FitError) as caught:
        run_isolated(ModelBundle.pack(faulty.Votes()), lambda _: os._exit(3))
    assert "exited with code 3" in caught.value.cause


def test_a_huge_message_is_cut_short(model, fit):
    record = fit(model("raise ValueError('start' + 'x' * 20_000_000 + 'end')"))
    assert record.error.startswith("Fold 1: ValueError: startx")
    assert record.error.endswith("xend")
    assert "in score" in record.traceback
    assert len(record.model_dump_json()) < 20_000


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_notebook_shows_progress_without_widgets(fit, monkeypatch, capsys):
    shell = type("ZMQInteractiveShell", (), {})
    monkeypatch.setattr(builtins, "get_ipython", shell, raising=False)
    fit(faulty.Votes, "5fold")
    shown = capsys.readouterr().err
    assert all(f"{done}/5 folds" in shown for done in range(6))


def test_tuning_trials_never_fit_the_links_that_judge_them(fit):
    class Remembers(faulty.Votes):
        search_space = {"memorise": [True]}
        memorise: bool = False

        def score(self, view, rng):
            return view.links if self.memorise else super().score(view, rng)

    # Memorising would be perfect on validation links that it had fitted.
    assert fit(Remembers, trials=2).folds[0].tuned == {}


def test_workers_do_not_crowd_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (3 * 10**8, 10**9))
    slots = [Execution(jobs, "auto").pool([10**8] * 9).slots for jobs in (None, 2, 8)]
    assert (slots, Execution(device="auto").device) == ([1, 2, 3], "cuda")


@pytest.mark.parametrize(("device", "together"), [("cpu", True), ("auto", False)])
def test_a_clusters_threads_take_turns_at_a_gpu(device, together, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    meeting = threading.Barrier(2)

    def meets(_):
        with gpu_turn(device), suppress(threading.BrokenBarrierError):
            return meeting.wait(30 if together else 0.2) is not None
        return False

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(meets, range(2))) == [together] * 2
