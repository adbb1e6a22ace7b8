"""Pools that run tasks in other processes, so that a crash or a hang fails one task alone."""

import os
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

import cloudpickle
from loky.backend import get_context
from pebble import ProcessExpired, ProcessPool

from cdabench.runs import memory, worker
from cdabench.runs.worker import Failure

K = TypeVar("K")


class Pool(ABC):
    """Somewhere to run tasks."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many tasks can run at once."""

    @abstractmethod
    def memory(self) -> int | None:
        """The bytes that one task may use, if that is known."""

    @abstractmethod
    def submit(self, payload: bytes) -> Future[Any]:
        """Start a pickled task."""

    @abstractmethod
    def outcome(self, future: Future[Any]) -> Any:
        """Wait for a task, and return its result or a ``Failure``."""

    @abstractmethod
    def close(self) -> None:
        """Stop whatever is still running."""

    def refusal(self, need: int) -> Failure | None:
        """Refuse a task that needs more bytes than there are."""
        room = self.memory()
        if room is None or need <= room:
            return None
        return Failure(
            f"Refused before starting: a fit needs about {need / 1e9:.1f} GB of memory, "
            f"and there are {room / 1e9:.1f} GB."
        )

    def completed(self, tasks: Iterable[tuple[K, Callable[[], Any]]]) -> Iterator[tuple[K, Any]]:
        """Yield each task's label and outcome as it ends. ``tasks`` is read only as needed."""
        running: dict[Future[Any], K] = {}

        def collect() -> Iterator[tuple[K, Any]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), self.outcome(future)

        for label, task in tasks:
            running[self.submit(cloudpickle.dumps(task))] = label
            while len(running) > 2 * self.slots:
                yield from collect()
        while running:
            yield from collect()


class LocalPool(Pool):
    """Worker processes on this machine."""

    def __init__(self, slots: int, timeout: float | None = None) -> None:
        self._slots, self.timeout = slots, timeout
        # loky's processes do not import __main__, so scripts and notebooks need no guard.
        self._pool = ProcessPool(
            slots, initializer=worker.prepare, initargs=[os.getpid()], context=get_context("loky")
        )

    @property
    def slots(self) -> int:
        return self._slots

    def memory(self) -> int:
        return memory.installed()

    def submit(self, payload: bytes) -> Future[Any]:
        return self._pool.schedule(worker.call, args=[payload], timeout=self.timeout)

    def outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except TimeoutError:
            return Failure(f"Stopped after the timeout of {self.timeout:g} s.")
        except ProcessExpired as error:
            return Failure(_cause_of_death(error.exitcode))

    def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"The worker process exited with code {code}."
    name = signal.Signals(-code).name
    hint = ", most likely because it ran out of memory" if name == "SIGKILL" else ""
    return f"The worker process was killed by {name}{hint}."
