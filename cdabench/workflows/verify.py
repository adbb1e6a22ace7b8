"""Checking a submitted record by doing its run again."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import InputError, ModelError
from cdabench.files import PathLike
from cdabench.metrics.values import METRICS_VERSION
from cdabench.models.registry import get_model, model_class
from cdabench.protocols.splits import editions
from cdabench.records.schema import Record
from cdabench.records.store import read_record
from cdabench.runs.execute import execute
from cdabench.runs.job import Job
from cdabench.signatures import public
from cdabench.workers.execution import Execution

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TOLERANCE = 0.001


@public
def verify(
    record: PathLike | Record,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    workspace: PathLike | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Rerun a record from scratch, and compare each metric and set of resamples with it.

    A row gives the ``largest_gap`` over the folds and their mean, and whether that ``agrees``.
    Only installed models run, and nothing is recorded.
    """
    import pandas as pd

    claimed = record if isinstance(record, Record) else read_record(record)
    if claimed.status != "finished" or claimed.mistake or claimed.model.elsewhere:
        raise InputError("Only a finished, leak-free run of a plugin can be verified.")
    if claimed.metrics_version != METRICS_VERSION:
        raise InputError(f"The record has metrics of version {claimed.metrics_version}, not ours.")
    part = claimed.model
    if not part.installed or part.version not in (None, model_class(part.name).version):
        raise InputError(
            f"The record is of {part.kind}, version {part.version}, which is not the installed "
            f"{part.name}."
        )
    made = editions(claimed.split.options, None, workspace)
    folds = next(
        (x for x in made if (x.dataset.fingerprint, x.fingerprint) == claimed.table[:2]), None
    )
    if folds is None:
        raise InputError(f"{claimed.dataset.name} or its split is not the one that was recorded.")
    job = Job(get_model(part.name, **part.changed), folds, part.trials)
    if (job.part.params, job.part.inputs) != (claimed.model.params, claimed.model.inputs):
        raise InputError(f"{job.model.name} now has other defaults or inputs than recorded.")
    with tempfile.TemporaryDirectory() as scratch:
        (rerun,) = execute([job], Path(scratch), Execution(jobs, device, timeout, scheduler))
    if rerun.status != "finished":
        raise ModelError(f"The rerun {rerun.status}. {rerun.error}")

    ours, theirs = _figures(rerun), _figures(claimed)
    gaps = {name: _gap(values, theirs.get(name)) for name, values in ours.items()}
    return pd.DataFrame(
        {
            "figure": name,
            "recorded": claimed.mean(name),
            "rerun": rerun.mean(name),
            "largest_gap": gap,
            "agrees": gap <= tolerance,
        }
        for name, gap in gaps.items()
    )


def _figures(record: Record) -> dict[str, Floats]:
    figures = {
        name: np.array([metric.mean, *metric.folds], dtype=float)
        for name, metric in record.metrics.items()
    }
    for unit, each in record.resamples.items():
        figures[f"resampled {unit}"] = np.append(each.values, each.clusters)
    return figures


def _gap(ours: Floats, theirs: Floats | None) -> float:
    if theirs is None or not np.array_equal(np.isnan(ours), np.isnan(theirs)):
        return np.inf
    return float(np.nan_to_num(np.abs(ours - theirs)).max())
