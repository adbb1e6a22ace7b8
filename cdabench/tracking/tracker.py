"""Writing records to any MLflow store through MLflow's client, and reading them back."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.errors import CdabenchError, TrackingError
from cdabench.files import locked
from cdabench.records.schema import Record
from cdabench.records.store import read_record
from cdabench.tracking import local
from cdabench.tracking.entries import (
    ARTIFACT,
    PARENT_TAG,
    RECORD_TAG,
    STATE_TAG,
    LoggedRun,
    logged_runs,
)
from cdabench.tracking.environment import prepare_environment
from cdabench.tracking.local import EXPERIMENT

if TYPE_CHECKING:
    from mlflow.entities import Run


@contextmanager
def tracking_errors() -> Iterator[None]:
    """Turn whatever MLflow, its database or its server raises into a ``TrackingError``."""
    try:
        yield
    except CdabenchError:
        raise
    except Exception as error:
        cause = re.sub(r"//[^/@\s]*@", "//", str(error).partition("\n")[0])[:300]
        if local.OTHER_VERSION.search(cause):
            raise TrackingError(
                "Another version of MLflow made the store at MLFLOW_TRACKING_URI. Install the "
                "version that the others use, or reach the store through a server."
            ) from error
        raise TrackingError(f"MLflow is not available: {cause}") from error


class Tracker:
    """The store at ``shared``, else the workspace's own. ``is_new`` says that it was just made."""

    def __init__(self, workspace: Path, shared: str | None) -> None:
        prepare_environment()
        self.is_new = not shared and local.prepare_store(workspace)
        from mlflow import MlflowClient
        from mlflow.exceptions import MlflowException

        address = shared or local.address_of(workspace / "mlflow.db")
        self._lock = locked(workspace / "mlflow.db")
        with self._lock:  # Two clients that create one SQLite file at once would break it.
            self._client = MlflowClient(address)
        experiment = self._client.get_experiment_by_name(EXPERIMENT)
        if experiment is None:
            location = _artifact_location(address, workspace)
            with suppress(MlflowException):  # Another process may have been quicker.
                self._client.create_experiment(EXPERIMENT, artifact_location=location)
            experiment = self._client.get_experiment_by_name(EXPERIMENT)
        if experiment is None or experiment.lifecycle_stage != "active":
            raise TrackingError(f"MLflow's experiment {EXPERIMENT!r} is deleted or cannot be made.")
        self._experiment: str = experiment.experiment_id

    def complete_runs(self) -> dict[str, str]:
        """Return the id of the MLflow run of every record that the store holds whole."""
        runs = self._search(STATE_TAG, "complete")
        return {run.data.tags.get(RECORD_TAG, ""): run.info.run_id for run in runs}

    def download(self, run_id: str) -> Record:
        """Return the record that is attached to a run."""
        with tempfile.TemporaryDirectory() as folder:
            return read_record(self._client.download_artifacts(run_id, ARTIFACT, folder))

    def send(self, record: Record) -> None:
        """Log a record as a parent run with a child for each fold, unless it is there already."""
        with self._lock:
            earlier = list(self._search(RECORD_TAG, record.id))
            if any(run.data.tags.get(STATE_TAG) == "complete" for run in earlier):
                return
            for cut_short in earlier:
                self._client.set_terminated(cut_short.info.run_id, "KILLED")
                self._client.delete_run(cut_short.info.run_id)
            first, *children = logged_runs(record)
            parent = self._log(first, {STATE_TAG: "sending"})
            for child in children:
                self._log(child, {PARENT_TAG: parent})
            self._client.log_text(parent, record.model_dump_json(), ARTIFACT)
            self._client.set_tag(parent, STATE_TAG, "complete")

    def _log(self, run: LoggedRun, tags: dict[str, str]) -> str:
        from mlflow.entities import Metric, Param

        created = self._client.create_run(self._experiment, run.start, run.tags | tags, run.name)
        run_id: str = created.info.run_id
        # Ended before it is filled, so that a kill cannot leave it marked as running for long.
        self._client.set_terminated(run_id, run.status, run.end)
        self._client.log_batch(
            run_id,
            metrics=[Metric(key, value, run.end, step) for key, value, step in run.points],
            params=[Param(key, value) for key, value in run.params.items()],
        )
        return run_id

    def _search(self, tag: str, value: str) -> Iterator[Run]:
        token = None
        while True:
            page = self._client.search_runs(
                [self._experiment], f"tags.`{tag}` = '{value}'", page_token=token
            )
            yield from page
            if not (token := page.token):
                return


def _artifact_location(address: str, workspace: Path) -> str | None:
    """A server has its own place. For a bare database, MLflow would use the current folder."""
    from sqlalchemy import make_url

    if address.startswith("sqlite"):
        workspace = Path(make_url(address).database or "").absolute().parent
    elif not address.startswith(("postgresql", "mysql", "mssql")):
        return None
    return f"{local.artifact_root(workspace)}/{EXPERIMENT}"
