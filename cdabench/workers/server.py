"""A worker: a process that runs one task at a time, and is replaced if it dies."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from cdabench.workers.fresh import FitError, kill_tree
from cdabench.workers.libraries import core_fingerprint
from cdabench.workers.usage import announce_paths

# Sums depend on the number of threads, and results must not depend on --jobs.
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_DEFAULTS = {"CUBLAS_WORKSPACE_CONFIG": ":4096:8", "DGLBACKEND": "pytorch"}
_START = "import sys; sys.path[:] = sys.argv[2:]; import cdabench.workers.server as s; s.serve()"


class Worker:
    """The process starts with the first task. It never imports the user's script."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._closed, self._lock = False, threading.Lock()

    def run(self, payload: bytes, core: str | None = None) -> Any:
        """Wait for a pickled task from the cdabench with fingerprint ``core``, by default this.

        Returns its result or a ``FitError``.
        """
        with self._lock:
            if self._closed:
                return FitError("The worker was stopped.")
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _START, str(os.getpid()), *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=_DEFAULTS | os.environ | dict.fromkeys(_THREADS, "1"),
                    start_new_session=True,
                )
            process: Any = self._process
        try:
            pickle.dump((core or core_fingerprint(), payload), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return FitError.of_exit(process.wait())

    def close(self) -> None:
        """Stop the process, and the fit that it is running."""
        with self._lock:
            self._closed = True
        if self._process and self._process.poll() is None:
            kill_tree(self._process.pid)
            with suppress(OSError), self._process:
                self._process = None


def serve() -> None:
    """Answer tasks from stdin on stdout. Whatever a model prints goes to stderr."""
    tasks, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=results.close)
    threading.Thread(target=_follow, args=(int(sys.argv[1]),), daemon=True).start()
    announce_paths()
    gc.set_threshold(50_000)  # A collection in a forked fit would copy the worker's memory.
    while tasks.peek():
        core, payload = pickle.load(tasks)
        try:
            if core != core_fingerprint():
                raise FitError(
                    "A worker has another cdabench or Python than this session. Install the same "
                    "on both, then start both again."
                )
            outcome = pickle.loads(payload)()
        except Exception as error:
            outcome = FitError.of(error)
        pickle.dump(outcome, results)
        results.flush()


def _follow(parent: int) -> None:
    """End with the parent. No model runs in this process, so none can keep this thread waiting."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    kill_tree(os.getpid())
