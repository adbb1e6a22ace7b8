"""What MLflow holds of a record: a parent run, and a child for each fold."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from cdabench.models.journal import Curves
from cdabench.records.schema import Record
from cdabench.stats import estimate

RECORD_TAG = "cdabench.record"
"""On a parent and its children: the id of their record."""
STATE_TAG = "cdabench.state"
"""On a parent: ``sending`` until everything has arrived, then ``complete``."""
PARENT_TAG = "mlflow.parentRunId"
ARTIFACT = "record.json"
MAX_NAME = 250
MAX_PARAM = 6000
"""MLflow's limits, in characters."""


@dataclass(frozen=True)
class LoggedRun:
    """One run of MLflow. Times are in milliseconds, and ``points`` are (key, value, step)."""

    name: str
    status: str
    start: int
    end: int
    tags: dict[str, str]
    params: dict[str, str]
    points: list[tuple[str, float, int]]


def logged_runs(record: Record) -> list[LoggedRun]:
    """Return the parent, then its children."""
    params, cost = _params(record), sum(fold.seconds or 0 for fold in record.folds)
    seconds = (record.created - record.started).total_seconds() if record.started else cost
    runs = [_run(record, record.label, params, _metrics(record), seconds, {})]
    if record.error:
        runs[0].tags["cdabench.error"] = record.error[:2000]
    for fold, (name, own, metrics) in zip(record.folds, _children(record), strict=False):
        runs.append(_run(record, name, params | own, metrics, fold.seconds or 0, fold.log))
    return runs


def _run(
    record: Record,
    name: str,
    params: Mapping[str, Any],
    metrics: Mapping[str, float | None],
    seconds: float,
    curves: Curves,
) -> LoggedRun:
    end = int(record.created.timestamp() * 1000)
    points = [(key, value, 0) for key, value in metrics.items() if value is not None]
    # A model's own "auc" must not pass for the one that was measured.
    points += [
        (f"model.{key}" if key in metrics else key, math.nan if y is None else y, x)
        for key, curve in curves.items()
        for x, y in curve
    ]
    return LoggedRun(
        name=name[:MAX_NAME],
        status=record.status.upper(),
        start=end - round(seconds * 1000),
        end=end,
        tags={RECORD_TAG: record.id, "cdabench.control": str(record.model.control).lower()},
        params={key: str(value)[:MAX_PARAM] for key, value in params.items()},
        points=points,
    )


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
