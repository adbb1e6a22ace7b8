"""Sending records to MLflow as runs end, and catching up later."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from cdabench.errors import CdabenchError, InputError
from cdabench.files import PathLike, workspace_path
from cdabench.records.schema import Record
from cdabench.records.store import read_records, records_folder, write_record
from cdabench.tracking.own_store import OwnStore
from cdabench.tracking.tracker import Tracker, tracking_errors

logger = logging.getLogger(__name__)


def filled(workspace: Path, shared: str | None = None) -> Tracker | OwnStore:
    """Connect. If that makes a new store in the workspace, send it the workspace's records."""
    tracker = Tracker(workspace, shared) if shared else OwnStore(workspace)
    for record in read_records(records_folder(workspace)) if tracker.is_new else ():
        if record.status != "skipped":
            tracker.send(record)
    return tracker


@contextmanager
def mirrored(workspace: Path) -> Iterator[Callable[[Record], None]]:
    """Yield a function that sends a record in the background. A failure is only a warning."""
    connect = cache(lambda: filled(workspace, os.environ.get("MLFLOW_TRACKING_URI")))
    problems: list[CdabenchError] = []

    def attempt(record: Record | None) -> None:
        try:
            with tracking_errors():
                tracker = None if problems else connect()
                if tracker and record and record.status != "skipped":
                    tracker.send(record)
        except CdabenchError as error:
            problems.append(error)

    def send(record: Record | None) -> None:
        sender.submit(attempt, record)

    sender = ThreadPoolExecutor(1)
    try:
        send(None)  # It connects while the first folds run.
        yield send
        sender.shutdown()
    finally:
        sender.shutdown(cancel_futures=True)
    if problems:
        logger.warning("%s\nThe results are saved; `cdabench sync` sends them later.", problems[0])


def sync(workspace: PathLike | None = None) -> dict[str, int]:
    """Send the records that MLflow lacks, and fetch those that the workspace lacks.

    Returns how many were ``sent``, ``pulled`` and, of those in MLflow, ``unreadable``.
    """
    folder = records_folder(workspace)
    own = {record.id: record for record in read_records(folder)}
    counts = {"sent": 0, "pulled": 0, "unreadable": 0}
    with tracking_errors():
        tracker = Tracker(workspace_path(workspace), os.environ.get("MLFLOW_TRACKING_URI"))
        shared = tracker.complete_runs()
        for record in own.values():
            if record.status != "skipped" and record.id not in shared:
                tracker.send(record)
                counts["sent"] += 1
    for record_id in sorted(shared.keys() - own.keys()):
        try:
            with tracking_errors():
                record = tracker.download(shared[record_id])
            if record.id != record_id:
                raise InputError(f"It holds record {record.id}, not {record_id}.")
        except CdabenchError as error:
            logger.warning("MLflow run %s is skipped. %s", shared[record_id], error)
            counts["unreadable"] += 1
        else:
            write_record(record, folder)
            counts["pulled"] += 1
    return counts
