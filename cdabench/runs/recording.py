"""Building a record from the results of a run's folds."""

import platform
import statistics
import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from itertools import groupby
from typing import Any

import numpy as np

from cdabench.arrays import Floats, fingerprint
from cdabench.metrics.evaluation import pool
from cdabench.metrics.values import METRICS, METRICS_VERSION, Undefined
from cdabench.runs.record import Metric, ModelPart, Record, Resamples, Status
from cdabench.runs.setting import Setting
from cdabench.runs.task import FoldResult

LIBRARIES = ("cdabench", "numpy", "scipy", "torch", "scikit-learn", "dgl", "optuna")


def run_key(model: ModelPart, setting: Setting, *more: object) -> str:
    """Hash all that decides a run's result: data, split, parameters, code and metrics."""
    return fingerprint(
        [model.label, model.code, model.params, model.inputs],
        [setting.dataset.fingerprint, setting.split.fingerprint, METRICS_VERSION, *more],
    )


def new_record(key: str, model: ModelPart, setting: Setting, status: Status, **more: Any) -> Record:
    """Make a record with a new id."""
    now = datetime.now(UTC)
    dataset, split = setting.parts()
    return Record(
        id=f"{now:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}",
        key=key,
        created=now,
        status=status,
        model=model,
        dataset=dataset,
        split=split,
        metrics_version=METRICS_VERSION,
        versions=_versions(),
        **more,
    )


def summarise(results: Sequence[FoldResult], setting: Setting) -> dict[str, Any]:
    """Return the fields of a record that come from its folds."""
    results = sorted(results, key=lambda each: (each.cost.repeat, each.cost.number))
    if setting.pooled:
        measured = [
            pool([each.evaluation for each in results if each.cost.repeat == repeat])
            for repeat in range(setting.split.repeats)
        ]
    else:
        measured = [(each.evaluation.metrics, each.evaluation.curves) for each in results]
    resampled = [each for each in results if each.resamples]
    return {
        "folds": [each.cost for each in results],
        "metrics": {name: _metric([values[name] for values, _ in measured]) for name in METRICS},
        "curves": {
            name: np.mean([curves[name] for _, curves in measured], axis=0).round(3).tolist()
            for name in measured[0][1]
        },
        "resamples": {
            each.unit: Resamples.pack(_resamples(resampled, each.unit), each.effective_count)
            for each in (setting.clusters if resampled else ())
        },
    }


def _resamples(results: Sequence[FoldResult], unit: str) -> Floats:
    """Average each resample over the folds of one repeat, taking the repeats in turn.

    Repeats reuse the same links, so the spread stays that of a single repeat, around the mean of
    all of them.
    """
    by_repeat = np.array(
        [
            np.mean([fold.resamples[unit] for fold in folds], axis=0)
            for _, folds in groupby(results, lambda each: each.cost.repeat)
        ]
    )
    deviations = by_repeat - by_repeat.mean(axis=1, keepdims=True)
    draws = np.arange(by_repeat.shape[1])
    values: Floats = by_repeat.mean() + deviations[draws % len(by_repeat), draws]
    return values.clip(0, 1)


def _metric(values: Sequence[float | Undefined]) -> Metric:
    defined = [value for value in values if not isinstance(value, Undefined)]
    return Metric(
        mean=statistics.fmean(defined) if defined else None,
        sd=statistics.stdev(defined) if len(defined) > 1 else None,
        folds=[None if isinstance(value, Undefined) else value for value in values],
        reason=next((value.reason for value in values if isinstance(value, Undefined)), None),
    )


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions
