"""Running tasks on a Dask cluster. Tasks carry their data, so workers need no shared disk."""

import multiprocessing
import threading
from concurrent.futures import Future
from importlib.util import find_spec
from typing import Any

from cdabench import __version__
from cdabench.errors import InputError
from cdabench.runs.isolation import Isolate
from cdabench.runs.pools import Pool
from cdabench.runs.worker import Failure

CONNECT_SECONDS = 10
_thread = threading.local()


class ClusterPool(Pool):
    """The workers of a Dask scheduler. Dask itself reruns the tasks of a worker that is lost."""

    def __init__(self, address: str, timeout: float | None = None) -> None:
        if find_spec("distributed") is None:
            raise InputError('--scheduler needs Dask: run `pip install ".[cluster]"` in a clone.')
        from distributed import Client

        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._timeout = timeout

    @property
    def slots(self) -> int:
        # Asked anew each time, since batch jobs bring their workers one by one.
        return max(sum(self._client.nthreads().values()), 1)

    def memory(self) -> int | None:
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        return max((each["memory_limit"] or 0 for each in workers), default=0) or None

    def submit(self, payload: bytes) -> Future[Any]:
        future: Future[Any] = self._executor.submit(_isolated, payload, self._timeout, __version__)
        return future

    def outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except Exception as error:
            return Failure(f"The cluster lost the task: {type(error).__name__}: {error}")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _isolated(payload: bytes, timeout: float | None, version: str) -> Any:
    """Run a task in a child of the Dask worker, which can neither time out nor survive a crash."""
    if version != __version__:
        return Failure(f"A cluster worker has cdabench {__version__}; install {version} there.")
    if not hasattr(_thread, "worker"):
        # A daemon may have no children, lest they outlive it. Ours follow their parent.
        multiprocessing.current_process().daemon = False
        _thread.worker = Isolate()
    return _thread.worker.run(payload, timeout)
