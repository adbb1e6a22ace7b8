"""Pools that run tasks in other processes, on this machine or on a Dask cluster."""

import getpass
import os
import pickle
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cdabench.arrays import fingerprint
from cdabench.errors import InputError
from cdabench.files import locked
from cdabench.runs.isolation import FitError
from cdabench.runs.worker import HARNESS, Worker

CONNECT_SECONDS = 10
_thread = threading.local()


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

    def completed[K](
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
            for future in [future for future, label in running.items() if not wanted(label)]:
                del running[future]
                future.cancel()

        for label, task in tasks:
            running[self.submit(pickle.dumps(task))] = label
            while len(running) > 2 * self.slots:
                yield from collect()
        while running:
            yield from collect()


class LocalPool(Pool):
    """Worker processes on this machine, which has ``memory`` bytes."""

    def __init__(self, slots: int, memory: int) -> None:
        self._memory = memory
        self._workers = [Worker() for _ in range(slots)]
        self._idle = list(self._workers)
        self._threads = ThreadPoolExecutor(slots)

    @property
    def slots(self) -> int:
        return len(self._workers)

    def memory(self) -> int:
        return self._memory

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


class ClusterPool(Pool):
    """The workers of a Dask scheduler. Dask itself reruns the tasks of a worker that is lost.

    A task carries its data, so the workers need no shared disk.
    """

    def __init__(self, address: str, device: str) -> None:
        if find_spec("distributed") is None:
            raise InputError('--scheduler needs Dask: run `pip install ".[cluster]"` in a clone.')
        self._client = _connect(address)
        self._device = device
        self._executor = self._client.get_executor(pure=False)

    @property
    def slots(self) -> int:
        # The number changes, since batch jobs bring their workers one by one.
        return max(sum(self._client.nthreads().values()), 1)

    def memory(self) -> int | None:
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        return max((worker["memory_limit"] or 0 for worker in workers), default=0) or None

    def submit(self, payload: bytes) -> Future[Any]:
        future: Future[Any] = self._executor.submit(_run_on_cluster, payload, HARNESS, self._device)
        return future

    def outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except Exception as error:
            return FitError(f"The cluster lost the task: {type(error).__name__}: {error}")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _connect(address: str) -> Any:
    """Connect with the credentials of this session's own client, or else of Dask's settings."""
    from distributed import Client

    security = None
    with suppress(ValueError):  # The session has no client.
        current = Client.current()
        if current.scheduler and current.scheduler.address == address:
            security = current.security
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False, security=security)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    except (TypeError, RuntimeError) as error:  # Dask raises these if the TLS settings do not fit.
        raise InputError(
            f"Cannot connect to {address}: {error} A secured scheduler needs credentials. Open a "
            "distributed.Client for it first, or name the TLS files in Dask's configuration."
        ) from None


def _run_on_cluster(payload: bytes, harness: tuple[object, ...], device: str) -> Any:
    """Run a task in a child of the Dask worker, which can neither time out nor survive a crash."""
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker()
    with gpu_turn(device):
        return _thread.worker.run(payload, harness)


def gpu_turn(device: str) -> AbstractContextManager[object]:
    """Let the threads and workers that see one GPU use it in turn."""
    if device == "cpu":
        return nullcontext()
    import torch

    if not torch.cuda.is_available():
        return nullcontext()
    gpu = fingerprint(getpass.getuser(), os.environ.get("CUDA_VISIBLE_DEVICES"))
    return locked(Path(tempfile.gettempdir(), f"cdabench-gpu-{gpu}"))
