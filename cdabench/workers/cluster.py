"""Running tasks on a Dask cluster. Tasks carry their data, so workers need no shared disk."""

import getpass
import os
import tempfile
import threading
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cdabench.arrays import fingerprint
from cdabench.errors import InputError
from cdabench.files import locked
from cdabench.workers.fresh import FitError
from cdabench.workers.libraries import core_fingerprint
from cdabench.workers.pools import Pool
from cdabench.workers.server import Worker

CONNECT_SECONDS = 10
_thread = threading.local()


class ClusterPool(Pool):
    """The workers of a Dask scheduler. Dask itself reruns the tasks of a worker that is lost."""

    def __init__(self, address: str, device: str) -> None:
        if find_spec("distributed") is None:
            raise InputError('--scheduler needs Dask: run `pip install ".[cluster]"` in a clone.')
        from distributed import Client

        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._device = device
        self._executor = self._client.get_executor(pure=False)

    @property
    def slots(self) -> int:
        # Asked anew each time, since batch jobs bring their workers one by one.
        return max(sum(self._client.nthreads().values()), 1)

    def memory(self) -> int | None:
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        return max((each["memory_limit"] or 0 for each in workers), default=0) or None

    def submit(self, payload: bytes) -> Future[Any]:
        future: Future[Any] = self._executor.submit(
            _isolated, payload, core_fingerprint(), self._device
        )
        return future

    def outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except Exception as error:
            return FitError(f"The cluster lost the task: {type(error).__name__}: {error}")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _isolated(payload: bytes, core: str, device: str) -> Any:
    """Run a task in a child of the Dask worker, which can neither time out nor survive a crash."""
    if getattr(_thread, "core", None) != core:  # A child that is already there has older code.
        getattr(_thread, "worker", Worker()).close()
        _thread.worker, _thread.core = Worker(), core
    with gpu_turn(device):
        return _thread.worker.run(payload, core)


def gpu_turn(device: str) -> AbstractContextManager[object]:
    """Let the threads and workers that see one GPU use it in turn."""
    if device == "cpu":
        return nullcontext()
    import torch

    if not torch.cuda.is_available():
        return nullcontext()
    gpu = fingerprint(getpass.getuser(), os.environ.get("CUDA_VISIBLE_DEVICES"))
    return locked(Path(tempfile.gettempdir(), f"cdabench-gpu-{gpu}"))
