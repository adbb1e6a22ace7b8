"""Planning and running a suite."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.files import PathLike
from cdabench.records.naming import as_on_the_board, told_apart
from cdabench.records.schema import Record
from cdabench.records.store import records_folder, shipped_records, write_record
from cdabench.reports.frames import runs_frame
from cdabench.reports.paper import write_paper
from cdabench.reports.suites.report import report_of
from cdabench.runs.progress import Costs
from cdabench.runs.reuse import Earlier
from cdabench.suites.expansion import expand, suite_jobs
from cdabench.suites.outline import outlines
from cdabench.suites.schema import Suite, read_suite
from cdabench.validation import applied_to, public
from cdabench.workers.execution import Execution
from cdabench.workflows.run import run_jobs

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


@public
def plan_suite(
    suite: PathLike, *, device: str = "cpu", workspace: PathLike | None = None
) -> pd.DataFrame:
    """List a suite's runs without training: each is ``finished``, ``skipped`` or ``waiting``.

    ``cpu_seconds`` estimates the work left, where the model has been timed on the same data.
    """
    import pandas as pd

    earlier, device = Earlier(records_folder(workspace)), Execution(device=device).device
    costs = Costs([*shipped_records(), *earlier.records])
    rows = []
    for job in suite_jobs(_checked(suite), workspace):
        done, _ = earlier.finished(job.key(device))
        reason = None if done else job.reason_to_skip()
        status = "finished" if done else "skipped" if reason else "waiting"
        folds, per_fold = len(job.split.folds), costs.of(job) if status == "waiting" else 0
        rows.append(
            {
                "model": job.part.label,
                "dataset": job.split.options.dataset,
                "protocol": job.split.options.protocol,
                "folds": folds,
                "status": status,
                "cpu_seconds": None if per_fold is None else per_fold * folds,
                "reason": reason,
            }
        )
    return pd.DataFrame(rows)


@public
def suite_records(
    suite: PathLike,
    *,
    workspace: PathLike | None = None,
    export: PathLike | None = None,
    paper: PathLike | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
    rerun: bool = False,
    reuse: bool = False,
) -> list[Record]:
    """Run a suite file or a shipped suite, reusing finished work, and return its records.

    ``export`` names a folder that also gets the records, which hold no scores and no data.
    ``paper`` names one that gets these very runs as LaTeX: see :func:`write_paper`.
    """
    options = Execution(jobs, device, timeout, scheduler, rerun, reuse)
    read = _checked(suite)
    records = run_jobs(suite_jobs(read, workspace), workspace, options)
    if export is not None:
        for record in records:
            write_record(record, Path(export))
    if paper is not None:
        main = write_paper(report_of(read, told_apart(records), (), workspace), paper)
        logger.info("Wrote %s", main)
    return as_on_the_board(records, workspace)


@applied_to(suite_records)
def suite(records: list[Record]) -> pd.DataFrame:
    """Run a suite, and return a row for each run. See :func:`suite_records`."""
    return runs_frame(records)


def _checked(suite: PathLike) -> Suite:
    """Read a suite, and refuse now a mistake that only its report would meet."""
    read = read_suite(suite)
    outlines(list(expand(read)))
    return read
