"""Planning and running a suite."""

from __future__ import annotations

import math
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.lookup import resolve_name
from cdabench.models.registry import registered_models
from cdabench.protocols.registry import PROTOCOLS
from cdabench.reports.frames import runs_frame
from cdabench.runs.api import configure, run_jobs
from cdabench.runs.job import Job, index_finished, with_controls
from cdabench.runs.options import Execution
from cdabench.runs.progress import Costs
from cdabench.runs.record import Record
from cdabench.runs.setting import Setting, make_setting
from cdabench.runs.shipped import shipped_records
from cdabench.runs.store import read_records, records_folder, write_record
from cdabench.runs.suite_file import Grid, Suite, read_suite

if TYPE_CHECKING:
    import pandas as pd

MAX_RUNS = 100_000


def suite_jobs(suite: Suite, workspace: PathLike | None = None) -> list[Job]:
    """Expand a suite in its own order. Any mistake in it is raised before anything has run."""
    if (count := sum(map(_size, suite.grids))) > MAX_RUNS:
        raise InputError(f"Suite {suite.name} has {count:,} runs; the limit is {MAX_RUNS:,}.")

    def located(name: str) -> Path | str:
        return suite.folder / name if (suite.folder / name).is_file() else name

    @cache
    def setting(dataset: str, protocol: str, **options: Any) -> Setting:
        return make_setting(located(dataset), protocol, workspace=workspace, **options)

    jobs = []
    for grid in suite.grids:
        models = [
            each for params in grid.settings() for each in configure(grid.model_names(), params)
        ]
        left_out = {
            resolve_name(k, registered_models(), "model"): v for k, v in grid.left_out.items()
        }
        protocols = [resolve_name(each, PROTOCOLS, "protocol") for each in grid.protocols]
        for dataset, protocol in product(grid.datasets, protocols):
            options: dict[str, Any] = {"seed": grid.seed, "repeats": grid.repeats}
            # An option goes to the protocol that it is for, or to all, to be refused there.
            if grid.test_dataset and (protocol == "external" or "external" not in protocols):
                options["test_dataset"] = located(grid.test_dataset)
            if grid.cutoff and (protocol == "temporal" or "temporal" not in protocols):
                options["cutoff"] = grid.cutoff
            where = setting(dataset, protocol, **options)
            jobs += [
                Job(each, where, 0 if each.control else grid.trials, None, left_out.get(each.name))
                for each in models
            ]
    return with_controls(jobs)


def _size(grid: Grid) -> int:
    return math.prod(
        map(len, (grid.model_names(), grid.datasets, grid.protocols, *grid.params.values()))
    )


def plan_suite(suite: PathLike, *, workspace: PathLike | None = None) -> pd.DataFrame:
    """List a suite's runs without training: each is ``finished``, ``skipped`` or ``waiting``.

    ``cpu_seconds`` estimates the work left, where the model has been timed on the same data.
    """
    import pandas as pd

    own = read_records(records_folder(workspace))
    finished = index_finished(own)
    costs = Costs([*shipped_records(), *own])
    rows = []
    for job in suite_jobs(read_suite(suite), workspace):
        done = job.done_in(finished)
        reason = None if done else job.reason_to_skip()
        status = "finished" if done else "skipped" if reason else "waiting"
        folds, per_fold = len(job.setting.split.folds), costs.of(job) if status == "waiting" else 0
        rows.append(
            {
                "model": job.part.label,
                "dataset": job.setting.dataset.name,
                "protocol": job.setting.split.protocol,
                "folds": folds,
                "status": status,
                "cpu_seconds": None if per_fold is None else per_fold * folds,
                "reason": reason,
            }
        )
    return pd.DataFrame(rows)


def suite_records(
    suite: PathLike,
    *,
    workspace: PathLike | None = None,
    export: PathLike | None = None,
    **execution: Any,
) -> list[Record]:
    """Run a suite file or a shipped suite, reusing finished work, and return its records.

    ``export`` names a folder that also gets the records, which hold no scores and no data.
    """
    options = Execution(**execution)
    records = run_jobs(suite_jobs(read_suite(suite), workspace), workspace, options)
    if export is not None:
        for record in records:
            write_record(record, Path(export))
    return records


def suite(suite: PathLike, **options: Any) -> pd.DataFrame:
    """Run a suite, and return a row for each run. See :func:`suite_records`."""
    return runs_frame(suite_records(suite, **options))
