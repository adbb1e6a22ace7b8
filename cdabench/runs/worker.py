"""A worker: a process that runs one task at a time, and is replaced if it dies."""

import gc
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from cdabench import __version__
from cdabench.metrics.values import METRICS_VERSION
from cdabench.runs.isolation import FitError, kill_tree

HARNESS = (__version__, METRICS_VERSION, *sys.version_info[:2])
"""The versions of cdabench, its metrics and Python. A session and its workers must agree."""
# Windows cannot fork. On macOS, system libraries that torch uses abort a forked process.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# Sums depend on the number of threads, and results must not depend on --jobs.
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_DEFAULTS = {"CUBLAS_WORKSPACE_CONFIG": ":4096:8", "DGLBACKEND": "pytorch"}
_START = f"import sys; sys.path[:] = sys.argv[4:]; import {__name__} as w; w.serve(*sys.argv[1:4])"


class Worker:
    """The process starts with the first task. It never imports the user's script."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch = ""
        self._closed = False
        self._lock = threading.Lock()

    def run(self, payload: bytes, harness: tuple[object, ...] = HARNESS) -> Any:
        """Run a pickled task, and return its result or a ``FitError``.

        ``harness`` holds the versions of the session that sent the task.
        """
        with self._lock:
            if self._closed:
                return FitError("The worker was stopped.")
            if self._process is None or self._process.poll() is not None:
                self._start()
            process: Any = self._process
        try:
            pickle.dump((harness, payload), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except EOFError, OSError, ValueError, pickle.UnpicklingError:
            return FitError.of_exit(process.wait())

    def close(self) -> None:
        """Stop the process and the fit that it is running, and remove their temporary files."""
        with self._lock:
            self._closed = True
            self._stop()

    def _start(self) -> None:
        self._stop()
        self._scratch = tempfile.mkdtemp(prefix="fit-")
        arguments = [str(os.getpid()), self._scratch, START_METHOD, *map(str, sys.path)]
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_DEFAULTS | os.environ | dict.fromkeys(_THREADS, "1"),
            start_new_session=True,
        )

    def _stop(self) -> None:
        if self._process is not None:
            if self._process.poll() is None:
                kill_tree(self._process.pid)
            with suppress(OSError), self._process:  # This closes the pipes and waits.
                self._process = None
            shutil.rmtree(self._scratch, ignore_errors=True)


def serve(parent: str, scratch: str, start_method: str) -> None:
    """Answer tasks from stdin on stdout. Whatever a model prints goes to stderr."""
    tasks = os.fdopen(os.dup(0), "rb")
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    tempfile.tempdir = scratch
    multiprocessing.set_start_method(start_method)
    if start_method == "fork":
        os.register_at_fork(after_in_child=results.close)
    threading.Thread(target=_end_with, args=(int(parent), scratch), daemon=True).start()
    gc.set_threshold(50_000)  # A collection in a forked fit would copy the worker's memory.
    try:
        while tasks.peek():
            pickle.dump(_outcome(*pickle.load(tasks)), results)
            results.flush()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _outcome(harness: tuple[object, ...], payload: bytes) -> Any:
    if harness != HARNESS:
        return FitError(
            "A worker has another cdabench or Python than this session. Install the same on both, "
            "then start both again."
        )
    try:
        return pickle.loads(payload)()
    except Exception as error:
        return FitError.of(error)


def _end_with(parent: int, scratch: str) -> None:
    """Clean up after a parent that was killed. No model runs here, so none can block this."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    for child in psutil.Process().children():
        kill_tree(child.pid)
    shutil.rmtree(scratch, ignore_errors=True)
    kill_tree(os.getpid())
