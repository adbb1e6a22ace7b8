"""A worker process that runs one task at a time, and is replaced if it dies or hangs."""

import os
import signal
import threading
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any

from loky.backend import get_context
from pebble import ProcessExpired, ProcessPool

from cdabench.runs import worker
from cdabench.runs.worker import Failure


class Isolate:
    """The process starts with the first task.

    It has a pool to itself: workers that share one also share its pipe, and killing one can then
    lose another's task.
    """

    def __init__(self) -> None:
        self._pool: ProcessPool | None = None
        self._running: Future[Any] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def run(self, payload: bytes, timeout: float | None = None) -> Any:
        """Wait for a pickled task, and return its result or a ``Failure``."""
        try:
            return self._start(payload, timeout).result()
        except TimeoutError:
            return Failure(f"Stopped after the timeout of {timeout:g} s.")
        except ProcessExpired as error:
            return Failure(_cause_of_death(error.exitcode))
        except BrokenExecutor as error:
            return Failure(f"The worker process died outside the fit: {error}.")

    def close(self) -> None:
        """Stop the process, and the task that it is running."""
        with self._lock:
            self._closed = True
            if self._running:
                self._running.cancel()
            self._stop()

    def _start(self, payload: bytes, timeout: float | None) -> Future[Any]:
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._pool is None or not self._pool.active:
                self._stop()
                # loky's processes do not import __main__, so scripts and notebooks need no guard.
                self._pool = ProcessPool(
                    1,
                    initializer=worker.prepare,
                    initargs=[os.getpid()],
                    context=get_context("loky"),
                )
            self._running = self._pool.schedule(worker.call, args=[payload], timeout=timeout)
            return self._running

    def _stop(self) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"The worker process exited with code {code}."
    name = signal.Signals(-code).name
    hint = ", most likely because it ran out of memory" if name == "SIGKILL" else ""
    return f"The worker process was killed by {name}{hint}."
