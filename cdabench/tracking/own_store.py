"""Adding records to the workspace's own store, without loading MLflow.

Loading MLflow and logging through it takes longer than a quick run itself. MLflow still makes the
store. We only add rows to its tables of runs, and a test holds them to those that it writes.
"""

import math
import sqlite3
import time
import uuid
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from cdabench.errors import TrackingError
from cdabench.files import locked, write_whole
from cdabench.records.schema import Record
from cdabench.tracking.entries import (
    ARTIFACT,
    PARENT_TAG,
    RECORD_TAG,
    STATE_TAG,
    LoggedRun,
    logged_runs,
)
from cdabench.tracking.local import ARTIFACTS, EXPERIMENT, artifact_root, prepare_store

_OF_RECORD = "SELECT run_uuid FROM tags WHERE key = ? AND value = ?"


class OwnStore:
    """``mlflow.db`` of a workspace. ``is_new`` says that it was just made."""

    def __init__(self, workspace: Path) -> None:
        self.is_new, self._workspace = prepare_store(workspace), workspace
        self._location = f"{artifact_root(workspace)}/{EXPERIMENT}"

    def send(self, record: Record) -> None:
        """Log a record in one transaction, unless it is there already."""
        path, own = self._workspace / "mlflow.db", (RECORD_TAG, record.id)
        with locked(path), closing(sqlite3.connect(path, timeout=60)) as database, database:
            if database.execute(
                "SELECT 1 FROM runs JOIN tags USING (run_uuid) WHERE lifecycle_stage = 'active' "
                f"AND key = ? AND value = 'complete' AND run_uuid IN ({_OF_RECORD})",
                (STATE_TAG, *own),
            ).fetchone():
                return
            database.execute(  # What a `sync` that was cut short has left.
                "UPDATE runs SET status = 'KILLED', lifecycle_stage = 'deleted', deleted_time = ? "
                f"WHERE lifecycle_stage = 'active' AND run_uuid IN ({_OF_RECORD})",
                (time.time_ns() // 10**6, *own),
            )
            experiment, (first, *children) = self._experiment(database), logged_runs(record)
            parent = self._add(database, experiment, first, {STATE_TAG: "complete"})
            for child in children:
                self._add(database, experiment, child, {PARENT_TAG: parent})
            folder = self._workspace / ARTIFACTS / EXPERIMENT / parent / "artifacts"
            write_whole(folder / ARTIFACT, record.model_dump_json().encode())

    def _experiment(self, database: sqlite3.Connection) -> int:
        now = time.time_ns() // 10**6
        database.execute(
            "INSERT OR IGNORE INTO experiments (name, artifact_location, lifecycle_stage, "
            "creation_time, last_update_time) VALUES (?, ?, 'active', ?, ?)",
            (EXPERIMENT, self._location, now, now),
        )
        query = "SELECT experiment_id FROM experiments WHERE name = ? AND lifecycle_stage = ?"
        if not (found := database.execute(query, (EXPERIMENT, "active")).fetchone()):
            raise TrackingError(f"MLflow's experiment {EXPERIMENT!r} is deleted.")
        return int(found[0])

    def _add(
        self, database: sqlite3.Connection, experiment: int, run: LoggedRun, tags: Mapping[str, str]
    ) -> str:
        run_id = uuid.uuid4().hex
        artifacts = f"{self._location}/{run_id}/artifacts"
        database.execute(
            "INSERT INTO runs (run_uuid, name, status, start_time, end_time, artifact_uri, "
            "experiment_id, lifecycle_stage, source_type, source_name, entry_point_name, user_id, "
            "source_version) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, 'active', 'UNKNOWN', '', '', 'unknown', '')",
            (run_id, run.name, run.status, run.start, run.end, artifacts, experiment),
        )
        texts = {"tags": {**run.tags, **tags, "mlflow.runName": run.name}, "params": run.params}
        for table, values in texts.items():
            database.executemany(
                f"INSERT INTO {table} (key, value, run_uuid) VALUES (?, ?, ?)",
                [(key, value, run_id) for key, value in values.items()],
            )
        points = sorted(
            (step, 0.0 if math.isnan(value) else value, math.isnan(value), key, run.end, run_id)
            for key, value, step in run.points
        )
        for table in ("metrics", "latest_metrics"):  # In the second, a key's last point stays.
            database.executemany(
                f"INSERT OR REPLACE INTO {table} (step, value, is_nan, key, timestamp, run_uuid) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                points,
            )
        return run_id
