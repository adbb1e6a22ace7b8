"""What runs inside a worker process. NumPy must not be imported before ``prepare`` has run."""

import os
import pickle
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from traceback import format_exception
from typing import Any

import psutil

from cdabench.errors import CdabenchError

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@dataclass(frozen=True)
class Failure:
    """Why a task gave no result."""

    cause: str
    traceback: str | None = None

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """Describe an exception."""
        kind = "" if isinstance(error, CdabenchError) else f"{type(error).__name__}: "
        return cls(f"{kind}{error}", "".join(format_exception(error)))


def prepare(parent: int) -> None:
    """Set up a worker: one thread, nothing on stdout, and no life after its parent's."""
    # Sums depend on the number of threads, and results must not depend on --jobs.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    os.dup2(2, 1)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def _follow(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(1)


def call(payload: bytes) -> Any:
    """Run a pickled task, and return its result or a ``Failure``."""
    try:
        return pickle.loads(payload)()
    except BaseException as error:
        return Failure.of(error)
