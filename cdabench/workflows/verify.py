"""Checking a submitted record by doing its run again."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import InputError, ModelError
from cdabench.files import PathLike
from cdabench.importing.loading import load_split, with_inputs
from cdabench.importing.supply import Inputs, given_sources
from cdabench.metrics.values import METRICS_VERSION, RESAMPLED
from cdabench.model_files.loading import ModelLike, get_model, model_class
from cdabench.models.contract import Model
from cdabench.models.registry import registered_models
from cdabench.records.record_files import read_record
from cdabench.records.schema import ModelPart, Record
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from cdabench.validation import public, resolve_name

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TOLERANCE = 0.001


@public
def verify(
    record: PathLike | Record,
    *,
    model: ModelLike | None = None,
    inputs: Inputs | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    workspace: PathLike | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Rerun a record from scratch, and compare each metric and set of resamples with it.

    A row gives the ``largest_gap`` over the folds and their mean, and whether that ``agrees``.
    Nothing is recorded. A record can only make an installed model run: a file that is not
    installed must be given as ``model``, and the ``inputs`` that came from files must be given
    again.
    """
    import pandas as pd

    claimed = record if isinstance(record, Record) else read_record(record)
    if claimed.status != "finished" or claimed.mistakes or claimed.model.elsewhere:
        raise InputError("Only a finished, leak-free run of a plugin can be verified.")
    if claimed.metrics_version != METRICS_VERSION:
        raise InputError(
            f"The record has metrics of version {claimed.metrics_version}, and this release "
            f"computes version {METRICS_VERSION}. Verify it with the release that wrote it."
        )
    part = claimed.model
    kind = model_class(model) if model else _installed_class(part)
    if part.version not in (None, kind.version):
        raise InputError(
            f"The record is of {part.kind}, version {part.version}, which is not the installed "
            f"{part.name}."
        )
    if part.supplied:
        # A snapshot lacks the inputs that a dataset's manifest names, so build it again if we can.
        unnamed = claimed.dataset.model_copy(update={"snapshot": ""})
        claimed = claimed.model_copy(update={"dataset": unnamed})
    built = get_model(kind, **part.changed)
    split = load_split(claimed, workspace=workspace)
    split = with_inputs(split, [built], given_sources(inputs), allow=part.allowed_inputs)
    job = Job(built, split, part.trials)
    if other := dict(part.supplied.items() - job.part.supplied.items()):
        raise InputError(f"Give the input that was recorded, as --input {min(other)}=FILE.")
    if (job.part.params, job.part.inputs) != (claimed.model.params, claimed.model.inputs):
        raise InputError(f"{job.model.name} now has other defaults or inputs than recorded.")
    with tempfile.TemporaryDirectory() as scratch:
        (rerun,) = execute([job], Path(scratch), Execution(jobs, device, timeout, scheduler))
    if rerun.status != "finished":
        raise ModelError(f"The rerun {rerun.status}. {rerun.error}")

    return pd.DataFrame(
        {
            "figure": name,
            "recorded": claimed.mean(name),
            "rerun": rerun.mean(name),
            "largest_gap": gap,
            "agrees": gap <= tolerance,
        }
        for name, gap in figure_gaps(claimed, rerun).items()
    )


def _installed_class(part: ModelPart) -> type[Model]:
    """Find a record's model among the installed ones. Its text is never taken for a file to run."""
    installed = registered_models()
    kind = installed.get(part.name)
    # A class from a file or a notebook gets another module once it is installed.
    is_same = kind is not None and kind.__name__ == part.kind.rpartition(".")[2]
    if part.file and not is_same:
        raise InputError(
            f"The record is of the file {part.file!r}. Install its model, or if you trust your "
            "copy, give it as --model."
        )
    if not (part.installed or is_same):
        raise InputError(f"The record is of {part.kind}, which is not the installed {part.name}.")
    return installed[resolve_name(part.name, installed, "model")]


def figure_gaps(claimed: Record, rerun: Record) -> dict[str, float]:
    """Return the largest gap of each metric and set of resamples. A missing one is infinite."""
    theirs = _figures(claimed)
    return {name: _gap(values, theirs.get(name)) for name, values in _figures(rerun).items()}


def _figures(record: Record) -> dict[str, Floats]:
    figures = {
        name: np.array([metric.mean, metric.sd, *metric.folds], dtype=float)
        for name, metric in record.metrics.items()
    }
    for unit in record.resamples:
        sets = (each for name in RESAMPLED if (each := record.resampled(name).get(unit)))
        figures[f"resampled {unit}"] = np.concatenate([[*x.values, x.clusters] for x in sets])
    return figures


def _gap(ours: Floats, theirs: Floats | None) -> float:
    if theirs is None or not np.array_equal(np.isnan(ours), np.isnan(theirs)):
        return np.inf
    return float(np.nan_to_num(np.abs(ours - theirs)).max())
