"""Logging records while a batch runs, catching up later, and serving MLflow's web interface."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from cdabench.errors import CdabenchError, InputError
from cdabench.files import PathLike, workspace_path
from cdabench.records.record_files import read_records, write_record
from cdabench.records.schema import Record
from cdabench.records.store import records_folder
from cdabench.tracking.local import ARTIFACTS, Store, address_of

logger = logging.getLogger(__name__)
HOST = "127.0.0.1"
REUSE_SECONDS = 1.0
"""A batch that takes longer than this is probably training, and will need MLflow."""
_deferred: ContextVar[ExitStack] = ContextVar("deferred")


@contextmanager
def mirrored(workspace: Path) -> Iterator[Callable[[Record], None]]:
    """Yield a function that logs a record in the background. A failure is only a warning.

    The end of the block waits for the logging, except inside :func:`deferred_logging`.
    """
    sender = _Sender(workspace)
    with ExitStack() as own:
        _deferred.get(own).push(sender.finish)
        sender.start()
        try:
            yield sender.send
        finally:
            sender.queue.put(None)


@contextmanager
def deferred_logging() -> Iterator[None]:
    """Wait for MLflow only at the end of this block, so that results can be printed first."""
    with ExitStack() as stack:
        stack.callback(_deferred.reset, _deferred.set(stack))
        yield


class _Sender(Thread):
    """Imports MLflow and logs records while the workers train. ``None`` ends its queue."""

    def __init__(self, workspace: Path) -> None:
        super().__init__()
        self.queue: SimpleQueue[Record | None] = SimpleQueue()
        self._store = Store(workspace, os.environ.get("MLFLOW_TRACKING_URI"))
        self._logged = self._store.logged()
        self._cancelled = False
        self._problem: Exception | None = None

    def send(self, record: Record) -> None:
        if record.status != "skipped" and record.id not in self._logged:
            self.queue.put(record)

    def run(self) -> None:
        first = []
        if self._logged:  # If the batch only reuses these records, MLflow is never imported.
            with suppress(Empty):
                if (record := self.queue.get(timeout=REUSE_SECONDS)) is None:
                    return
                first.append(record)
        try:
            for record in chain(_backlog(self._store), first, iter(self.queue.get, None)):
                if self._cancelled:
                    return
                self._store.send(record)
        except Exception as error:
            self._problem = error

    def finish(self, kind: type[BaseException] | None, *_: object) -> None:
        """Wait until all is logged. After Ctrl-C, wait only for the record that is being sent."""
        try:
            if kind is not KeyboardInterrupt:
                self.join()
        finally:
            self._cancelled = True
        if self._problem:
            message = "%s\nThe results are saved; `cdabench sync` sends them later."
            logger.warning(message, self._problem)


def _backlog(store: Store) -> list[Record]:
    """Open the store. If it is the workspace's own and is new, return the records that it needs."""
    if not store.tracker.is_new or store.shared:
        return []
    records = read_records(records_folder(store.database.parent))
    return [record for record in records if record.status != "skipped"]


def sync(workspace: PathLike | None = None) -> dict[str, int]:
    """Send the records that MLflow lacks, and fetch those that the workspace lacks.

    Returns how many were ``sent``, ``pulled`` and, of those in MLflow, ``unreadable``.
    """
    folder = records_folder(workspace)
    own = {record.id: record for record in read_records(folder)}
    counts = {"sent": 0, "pulled": 0, "unreadable": 0}
    store = Store(workspace_path(workspace), os.environ.get("MLFLOW_TRACKING_URI"))
    with store.errors():
        runs = store.tracker.complete_runs()
    for record in own.values():
        if record.status != "skipped" and record.id not in runs:
            store.send(record)
            counts["sent"] += 1
    for record_id in sorted(runs.keys() - own.keys()):
        try:
            with store.errors():
                record = store.tracker.download(runs[record_id])
            if record.id != record_id:
                raise InputError(f"It holds record {record.id}, not {record_id}.")
        except CdabenchError as error:
            logger.warning("MLflow run %s is skipped. %s", runs[record_id], error)
            counts["unreadable"] += 1
        else:
            write_record(record, folder)
            counts["pulled"] += 1
    return counts


def ui_server(workspace: PathLike | None, port: int) -> tuple[list[str], str]:
    """Prepare the workspace's store. Return the command that serves it, and its page of runs."""
    try:
        version("mlflow")
    except PackageNotFoundError:
        raise InputError(
            'The UI needs full MLflow: run `pip install ".[ui]"` in a clone.'
        ) from None
    # With its defaults the server starts 16 processes and takes 3 GB.
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    store = Store(workspace_path(workspace), shared=None)
    for record in _backlog(store):
        store.send(record)
    command = [
        *(sys.executable, "-m", "mlflow", "server", "--workers", "1"),
        *("--host", HOST, "--port", str(port)),
        *("--backend-store-uri", address_of(store.database), "--no-serve-artifacts"),
        *("--default-artifact-root", store.database.with_name(ARTIFACTS).as_uri()),
    ]
    # MLflow's start page and its default menu are about traces, of which there are none.
    page = f"experiments/{store.tracker.experiment}/runs?workflowType=machine_learning"
    return command, f"http://{HOST}:{port}/#/{page}"
