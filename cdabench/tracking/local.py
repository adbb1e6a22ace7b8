"""The stores that a workspace logs to: its own ``mlflow.db``, or one that a team shares."""

import json
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from cdabench.cache import cached
from cdabench.errors import CdabenchError, TrackingError
from cdabench.files import locked, write_whole
from cdabench.records.schema import Record
from cdabench.tracking.tracker import EXPERIMENT, RECORD_TAG, Tracker, prepare_environment

logger = logging.getLogger(__name__)
ARTIFACTS = "mlflow-artifacts"


def address_of(database: Path) -> str:
    """Return the tracking address of a database file."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


class Store:
    """The store at the address ``shared``, or else the workspace's own.

    MLflow is imported only when ``tracker`` is first used.
    """

    def __init__(self, workspace: Path, shared: str | None) -> None:
        prepare_environment()
        self.database = workspace / "mlflow.db"
        self.shared = shared
        self._receipt = workspace / "mlflow.logged"

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn any error of MLflow, its database or its server into one that says what to do."""
        try:
            yield
        except CdabenchError:
            raise
        except Exception as error:
            if self.shared:
                advice = (
                    "Check the store at MLFLOW_TRACKING_URI. A server must be running, and a "
                    "database must come from the version of MLflow that is installed here."
                )
            else:
                advice = f"If this happens again, rename {self.database} to get a new store."
            raise TrackingError(f"MLflow is not available: {_cause(error)}\n{advice}") from error

    @cached_property
    def tracker(self) -> Tracker:
        """The connection to the store."""
        with self.errors(), locked(self.database):
            return self._open_shared(self.shared) if self.shared else self._open_own()

    def logged(self) -> set[str]:
        """Return the ids of records that are known to be in the store, without importing MLflow.

        They come from a receipt, which counts only if the database has not changed since.
        """
        with suppress(OSError, ValueError, TypeError):
            state, ids = json.loads(self._receipt.read_bytes())
            if not self.shared and state == self._state():
                return set(ids)
        return set()

    def send(self, record: Record) -> None:
        """Log a record, unless it is there already."""
        tracker = self.tracker
        with self.errors(), locked(self.database):
            ids = self.logged() | {record.id}
            tracker.send(record)
            if not self.shared:
                write_whole(self._receipt, json.dumps([self._state(), sorted(ids)]).encode())

    def _state(self) -> str:
        status = self.database.stat()
        return f"{self.database} {status.st_size} {status.st_mtime_ns}"

    def _open_shared(self, address: str) -> Tracker:
        from sqlalchemy import make_url

        # A server has a place for artifacts. For a database, MLflow would use the current folder.
        folder = None
        if address.startswith("sqlite"):
            folder = Path(make_url(address).database or "").absolute().with_name(ARTIFACTS)
        elif address.startswith(("postgresql", "mysql", "mssql")):
            folder = self.database.with_name(ARTIFACTS)
        tracker = Tracker(address, folder)
        if tracker.is_deleted:
            raise TrackingError(
                f"MLflow's experiment {EXPERIMENT!r} is deleted. Restore it with "
                f"`mlflow experiments restore --experiment-id {tracker.experiment}`."
            )
        return tracker

    def _open_own(self) -> Tracker:
        """Open ``mlflow.db``. If it is not usable, keep it under another name and start anew."""
        if not self.database.exists():
            write_whole(self.database, cached("mlflow", version("mlflow-skinny"), _empty_store))
        # MLflow keeps its connections by address, so this option also keeps ours from the user's.
        address = f"{address_of(self.database)}?timeout=60"
        folder = self.database.with_name(ARTIFACTS)
        try:
            tracker = Tracker(address, folder)
            list(tracker.search(RECORD_TAG, "none"))  # This fails if the runs cannot be read.
        except Exception as error:
            if "database is locked" in str(error):  # Another program is still writing to it.
                raise
            fault = f"cannot be opened by MLflow ({_cause(error)})"
        else:
            if tracker.is_deleted:
                fault = f"has lost its experiment {EXPERIMENT!r}"
            elif tracker.has_moved:  # MLflow keeps the absolute path of each artifact.
                fault = "has moved"
            else:
                return tracker
        empty = _empty_store()  # If this fails too, the fault is not in the old store.
        old = self.database.with_name(f"mlflow-{datetime.now():%Y%m%d-%H%M%S-%f}.db")
        self.database.rename(old)
        write_whole(self.database, empty)
        message = "%s %s, so it is rebuilt from the records. The old store is kept as %s."
        logger.warning(message, self.database, fault, old.name)
        return Tracker(address, folder)


def _empty_store() -> bytes:
    """Create a store in a temporary folder, where a kill cannot leave a broken one behind."""
    from mlflow import MlflowClient

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        database = Path(scratch, "empty.db")
        MlflowClient(address_of(database)).search_experiments()
        return database.read_bytes()


def _cause(error: Exception) -> str:
    """Return the first line of an error, without the password that an address may hold."""
    return re.sub(r"//[^/@\s]*@", "//", str(error).partition("\n")[0])[:300]
