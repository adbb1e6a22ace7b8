"""Writing records to an MLflow store, and reading them back."""

from __future__ import annotations

import math
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cdabench.errors import CdabenchError, TrackingError
from cdabench.files import locked
from cdabench.models.journal import Curves
from cdabench.records.schema import Record
from cdabench.records.store import read_record
from cdabench.stats.inference import estimate
from cdabench.tracking import local
from cdabench.tracking.environment import prepare_environment
from cdabench.tracking.local import EXPERIMENT

if TYPE_CHECKING:
    from mlflow.entities import Run

RECORD_TAG = "cdabench.record"
"""On a parent and its children: the id of their record."""
STATE_TAG = "cdabench.state"
"""On a parent: ``sending`` until everything has arrived, then ``complete``."""
ARTIFACT = "record.json"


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
            params, cost = _params(record), sum(fold.seconds or 0 for fold in record.folds)
            seconds = (record.created - record.started).total_seconds() if record.started else cost
            tags = {STATE_TAG: "sending"} | (
                {"cdabench.error": record.error[:2000]} if record.error else {}
            )
            parent = self._log(record, record.label, tags, params, _metrics(record), seconds)
            for fold, (name, own, metrics) in zip(record.folds, _children(record), strict=False):
                tags = {"mlflow.parentRunId": parent}
                self._log(record, name, tags, params | own, metrics, fold.seconds or 0, fold.log)
            self._client.log_text(parent, record.model_dump_json(), ARTIFACT)
            self._client.set_tag(parent, STATE_TAG, "complete")

    def _log(
        self,
        record: Record,
        name: str,
        tags: Mapping[str, str],
        params: Mapping[str, Any],
        metrics: Mapping[str, float | None],
        seconds: float,
        curves: Curves | None = None,
    ) -> str:
        from mlflow.entities import Metric, Param

        time = int(record.created.timestamp() * 1000)
        tags = {
            RECORD_TAG: record.id,
            "cdabench.control": str(record.model.control).lower(),
            **tags,
        }
        start = time - round(seconds * 1000)
        run = self._client.create_run(self._experiment, start, tags, run_name=name[:250])
        run_id: str = run.info.run_id
        # Ended before it is filled, so that a kill cannot leave it marked as running for long.
        self._client.set_terminated(run_id, record.status.upper(), time)
        points = [Metric(k, value, time, 0) for k, value in metrics.items() if value is not None]
        # A model's own "auc" must not pass for the one that was measured.
        points += [
            Metric(f"model.{key}" if key in metrics else key, math.nan if y is None else y, time, x)
            for key, curve in (curves or {}).items()
            for x, y in curve
        ]
        self._client.log_batch(
            run_id,
            metrics=points,
            params=[Param(key, str(value)) for key, value in params.items()],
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


def _metrics(record: Record) -> dict[str, float | None]:
    found = {name: metric.mean for name, metric in record.metrics.items()}
    found |= {f"{name}_sd": metric.sd for name, metric in record.metrics.items()}
    if interval := estimate(record):
        found |= {"matched_auc_low": interval.low, "matched_auc_high": interval.high}
    return found


def _params(record: Record) -> dict[str, Any]:
    return {
        "model": record.model.name,
        "code": record.model.code,
        "dataset": record.dataset.name,
        "data": record.dataset.fingerprint,
        "device": record.device,
        "protocol": record.split.protocol,
        "seed": record.split.seed,
        "repeats": record.split.repeats,
        **record.split.options.varied,
        "trials": record.model.trials,
        **{f"model.{key}": value for key, value in record.model.params.items()},
    }


def _children(record: Record) -> Iterator[tuple[str, dict[str, Any], dict[str, float | None]]]:
    """Yield each fold's name, parameters and metrics. Pooled folds have no metrics of their own."""
    if any(len(metric.folds) != len(record.folds) for metric in record.metrics.values()):
        return
    for position, fold in enumerate(record.folds):
        params = {"repeat": fold.repeat + 1, "fold": fold.number + 1}
        params |= {f"model.{key}": value for key, value in fold.tuned.items()}
        metrics = {name: metric.folds[position] for name, metric in record.metrics.items()}
        metrics |= {"seconds": fold.seconds, "peak_mb": fold.peak_mb}
        yield f"repeat {fold.repeat + 1}, fold {fold.number + 1}", params, metrics
