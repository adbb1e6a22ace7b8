"""Planning and running a suite."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.files import PathLike
from cdabench.records.naming import as_on_the_board, told_apart
from cdabench.records.schema import Record
from cdabench.records.store import official_records, records_folder, write_record
from cdabench.reports.frames import runs_frame
from cdabench.reports.paper import write_paper
from cdabench.reports.suite_report import report_of
from cdabench.runs.execution import Execution
from cdabench.runs.progress import Costs
from cdabench.runs.reuse import History
from cdabench.suites.expansion import expand, suite_jobs
from cdabench.suites.outline import outlines
from cdabench.suites.schema import Suite, read_suite
from cdabench.validation import applied_to, public
from cdabench.workflows.run import run_jobs

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


@public
def plan_suite(
    suite: PathLike, *, device: str = "cpu", workspace: PathLike | None = None, reuse: bool = False
) -> pd.DataFrame:
    """List a suite's runs without training, as ``finished``, ``skipped`` or ``waiting``.

    A finished run of a user's model is ``unchecked``, unless ``reuse`` is given: the suite will
    refit one fold, and train again if the scores differ. ``cpu_seconds`` estimates the work left,
    or that refit, where the model has been timed on a matrix of that size.
    """
    import pandas as pd

    execution = Execution(device=device, reuse=reuse)
    history = History(records_folder(workspace))
    costs = Costs([*official_records(), *history.records])
    rows = []
    for job in suite_jobs(_checked(suite), workspace):
        earlier = history.finished(job.key(execution.device))
        folds = len(job.split.folds)
        reason = None
        seconds: float | None = 0
        if earlier and not earlier.fingerprints.need_refit(job, execution):
            status = "finished"
        elif reason := job.reason_to_skip():
            status = "skipped"
        else:
            status = "unchecked" if earlier else "waiting"
            seconds = costs.of(job)
            if seconds is not None and not earlier:
                seconds *= folds
        rows.append(
            {
                "model": job.part.label,
                "dataset": job.split.options.dataset,
                "protocol": job.split.options.protocol,
                "seed": job.split.options.seed,
                "folds": folds,
                "status": status,
                "cpu_seconds": seconds,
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
