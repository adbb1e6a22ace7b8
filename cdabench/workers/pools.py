"""Pools that run tasks in other processes, so that a crash or a hang fails one task alone."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from cdabench.workers import memory
from cdabench.workers.fresh import FitError
from cdabench.workers.server import Worker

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

    def outcome(self, future: Future[Any]) -> Any:
        """Wait for a task, and return its result or a ``FitError``."""
        return future.result()

    @abstractmethod
    def close(self) -> None:
        """Stop whatever is still running."""

    def refusal(self, need: int) -> FitError | None:
        """Refuse a task that needs more bytes than there are."""
        room = self.memory()
        if room is None or need <= room:
            return None
        return FitError(
            f"Refused before starting: a fit needs about {need / 1e9:.1f} GB of memory, "
            f"and there are {room / 1e9:.1f} GB."
        )

    def completed(
        self, tasks: Iterable[tuple[K, Callable[[], Any]]], wanted: Callable[[K], bool]
    ) -> Iterator[tuple[K, Any]]:
        """Yield each task's label and outcome as it ends.

        ``tasks`` is read only as needed, and those that are no longer ``wanted`` are dropped.
        """
        running: dict[Future[Any], K] = {}

        def collect() -> Iterator[tuple[K, Any]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if wanted(label := running.pop(future)):
                    yield label, self.outcome(future)
            for future in [each for each, label in running.items() if not wanted(label)]:
                del running[future]
                future.cancel()

        for label, task in tasks:
            running[self.submit(pickle.dumps(task))] = label
            while len(running) > 2 * self.slots:
                yield from collect()
        while running:
            yield from collect()


class LocalPool(Pool):
    """Worker processes on this machine."""

    def __init__(self, slots: int) -> None:
        self._workers = [Worker() for _ in range(slots)]
        self._idle = list(self._workers)
        self._threads = ThreadPoolExecutor(slots)

    @property
    def slots(self) -> int:
        return len(self._workers)

    def memory(self) -> int:
        return memory.installed()

    def submit(self, payload: bytes) -> Future[Any]:
        return self._threads.submit(self._run, payload)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _run(self, payload: bytes) -> Any:
        worker = self._idle.pop()
        try:
            return worker.run(payload)
        finally:
            self._idle.append(worker)
