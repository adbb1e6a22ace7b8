"""How a record is kept in MLflow, and the client that writes it there and reads it back.

A record becomes a parent run with the record attached, and a child run for each fold.
"""

from __future__ import annotations

import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cdabench.errors import TrackingError
from cdabench.models.journal import Curves
from cdabench.records.record_files import read_record
from cdabench.records.schema import Record
from cdabench.stats import estimate

if TYPE_CHECKING:
    from mlflow.entities import Run

EXPERIMENT = "cdabench"
ARTIFACT = "record.json"
RECORD_TAG = "cdabench.record"
"""On a parent and its children: the id of their record."""
STATE_TAG = "cdabench.state"
"""On a parent: ``sending`` until everything has arrived, then ``complete``."""
MAX_NAME = 250
MAX_PARAM = 6000
"""MLflow's limits, in characters."""
_SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # MLflow would print a link to each run on stdout, which is for results.
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # MLflow's own defaults wait minutes for a server that is down.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    # A pooled connection would keep using a database file that was deleted or replaced.
    "MLFLOW_SQLALCHEMYSTORE_POOLCLASS": "NullPool",
}


def prepare_environment() -> None:
    """Set MLflow's variables, unless the user has set them. Call this before importing MLflow."""
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)


class Tracker:
    """The experiment ``cdabench`` in the MLflow store at ``address``.

    If the experiment is missing, it is created with its artifacts in ``folder``, or in the place
    that the server chooses. ``is_new`` is then true.
    """

    def __init__(self, address: str, folder: Path | None) -> None:
        from mlflow import MlflowClient
        from mlflow.exceptions import MlflowException

        self._client = MlflowClient(address)
        location = (folder / EXPERIMENT).as_uri() if folder else None
        self.is_new = self._client.get_experiment_by_name(EXPERIMENT) is None
        if self.is_new:
            with suppress(MlflowException):  # A colleague may have created it a moment ago.
                self._client.create_experiment(EXPERIMENT, artifact_location=location)
        experiment = self._client.get_experiment_by_name(EXPERIMENT)
        if experiment is None:
            raise TrackingError(f"MLflow cannot create the experiment {EXPERIMENT!r}.")
        self.experiment: str = experiment.experiment_id
        self.is_deleted: bool = experiment.lifecycle_stage != "active"
        self.has_moved: bool = experiment.artifact_location != location

    def search(self, tag: str, value: str) -> Iterator[Run]:
        """Yield every run whose tag has this value."""
        token = None
        while True:
            page = self._client.search_runs(
                [self.experiment], f"tags.`{tag}` = '{value}'", page_token=token
            )
            yield from page
            if not (token := page.token):
                return

    def complete_runs(self) -> dict[str, str]:
        """Map the id of each completely logged record to the id of its parent run."""
        runs = self.search(STATE_TAG, "complete")
        return {run.data.tags.get(RECORD_TAG, ""): run.info.run_id for run in runs}

    def download(self, run_id: str) -> Record:
        """Return the record that is attached to a run."""
        with tempfile.TemporaryDirectory() as folder:
            return read_record(self._client.download_artifacts(run_id, ARTIFACT, folder))

    def send(self, record: Record) -> None:
        """Log a record, unless it is there already. An interrupted attempt is replaced."""
        earlier = list(self.search(RECORD_TAG, record.id))
        if any(run.data.tags.get(STATE_TAG) == "complete" for run in earlier):
            return
        for interrupted in earlier:
            self._client.set_terminated(interrupted.info.run_id, "KILLED")
            self._client.delete_run(interrupted.info.run_id)
        tags = {STATE_TAG: "sending"}
        if record.error:
            tags["cdabench.error"] = record.error[:2000]
        parent = self._log(record, _parent(record), tags)
        for child in _children(record):
            self._log(record, child, {"mlflow.parentRunId": parent})
        self._client.log_text(parent, record.model_dump_json(), ARTIFACT)
        self._client.set_tag(parent, STATE_TAG, "complete")

    def _log(self, record: Record, entry: _Entry, tags: dict[str, str]) -> str:
        from mlflow.entities import Metric, Param

        end = int(record.created.timestamp() * 1000)
        start = end - round(entry.seconds * 1000)
        tags = tags | _tags(record)
        created = self._client.create_run(self.experiment, start, tags, entry.name[:MAX_NAME])
        run_id: str = created.info.run_id
        # The run is ended before it is filled, so that a kill rarely leaves it marked as running.
        self._client.set_terminated(run_id, record.status.upper(), end)
        self._client.log_batch(
            run_id,
            metrics=[Metric(key, value, end, step) for key, value, step in entry.points()],
            params=[Param(key, str(value)[:MAX_PARAM]) for key, value in entry.params.items()],
        )
        return run_id


@dataclass(frozen=True)
class _Entry:
    """The contents of one MLflow run."""

    name: str
    seconds: float
    params: dict[str, Any]
    metrics: dict[str, float | None]
    curves: Curves = field(default_factory=dict)

    def points(self) -> Iterator[tuple[str, float, int]]:
        """Yield the name, value and step of each metric, and of each point of a curve."""
        for name, value in self.metrics.items():
            if value is not None:
                yield name, value, 0
        for name, curve in self.curves.items():
            # A model's own "auc" must not be mistaken for the one that cdabench measured.
            key = f"model.{name}" if name in self.metrics else name
            for step, value in curve:
                yield key, math.nan if value is None else value, step


def _parent(record: Record) -> _Entry:
    metrics = {name: metric.mean for name, metric in record.metrics.items()}
    metrics |= {f"{name}_sd": metric.sd for name, metric in record.metrics.items()}
    if interval := estimate(record):
        metrics |= {"matched_auc_low": interval.low, "matched_auc_high": interval.high}
    if record.started:
        seconds = (record.created - record.started).total_seconds()
    else:
        seconds = sum(fold.seconds or 0 for fold in record.folds)
    return _Entry(record.label, seconds, _params(record), metrics)


def _children(record: Record) -> Iterator[_Entry]:
    """Yield an entry for each fold, unless the folds are pooled and have no metrics."""
    if any(len(metric.folds) != len(record.folds) for metric in record.metrics.values()):
        return
    for position, fold in enumerate(record.folds):
        params = _params(record) | {"repeat": fold.repeat + 1, "fold": fold.number + 1}
        params |= {f"model.{key}": value for key, value in fold.tuned.items()}
        metrics = {name: metric.folds[position] for name, metric in record.metrics.items()}
        metrics |= {"seconds": fold.seconds, "peak_mb": fold.peak_mb}
        name = f"repeat {fold.repeat + 1}, fold {fold.number + 1}"
        yield _Entry(name, fold.seconds or 0, params, metrics, fold.log)


def _tags(record: Record) -> dict[str, str]:
    model = record.model
    flags = {
        "cdabench.control": model.control,
        "cdabench.unverified": bool(model.unverified),
        "cdabench.refused_input": bool(model.allowed_inputs),
    }
    tags = {RECORD_TAG: record.id, "cdabench.metrics_version": str(record.metrics_version)}
    return tags | {name: str(value).lower() for name, value in flags.items()}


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
