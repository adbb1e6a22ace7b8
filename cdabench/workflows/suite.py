"""Planning and running a suite."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from cdabench.files import PathLike
from cdabench.records.naming import as_on_the_board, told_apart
from cdabench.records.record_files import write_record
from cdabench.records.schema import Record
from cdabench.records.store import official_records, records_folder
from cdabench.reports.frames import runs_frame
from cdabench.reports.paper import write_paper
from cdabench.reports.suite_report import report_of
from cdabench.runs.execute import note, some_of
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from cdabench.runs.official import OfficialRuns
from cdabench.runs.progress import Costs
from cdabench.runs.reuse import History
from cdabench.suites.expansion import expand, suite_jobs
from cdabench.suites.outline import outlines
from cdabench.suites.schema import Suite, read_suite
from cdabench.validation import applied_to, public
from cdabench.workflows.paper_studies import plan_studies, study_tables
from cdabench.workflows.run import run_jobs

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


@public
def plan_suite(
    suite: PathLike,
    *,
    official: bool = True,
    device: str = "cpu",
    workspace: PathLike | None = None,
    reuse: bool = False,
) -> pd.DataFrame:
    """List a suite's runs without training, as finished, official, skipped or waiting.

    A finished run of a user's model is ``unchecked``, unless ``reuse`` is given: the suite will
    refit one fold, and train again if the scores differ. ``cpu_seconds`` estimates the work left,
    or that refit, where the model has been timed on a matrix of that size.
    """
    import pandas as pd

    execution = Execution(device=device, reuse=reuse)
    history = History(records_folder(workspace))
    costs = Costs([*official_records(), *history.records])
    rows = []
    read = _checked(suite)
    work = suite_jobs(read, workspace)
    taken = _official_records(read, work, history, execution) if official else {}
    for job in work:
        earlier = history.finished(job.key(execution.device))
        folds = len(job.split.folds)
        reason = None
        seconds: float | None = 0
        if job in taken:
            reason = taken[job].error
            status = "skipped" if reason else "official"
        elif earlier and not earlier.fingerprints.need_refit(job, execution):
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
    official: bool = True,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
    rerun: bool = False,
    reuse: bool = False,
) -> list[Record]:
    """Run a suite file or a shipped suite, reusing finished work, and return its records.

    A run that the workspace lacks comes from an official record, if one fits. It is trained if
    ``official`` is false, and with ``rerun`` or ``export``.
    ``export`` names a folder that also gets the records, which hold no scores and no data.
    ``paper`` names one that gets these very runs as LaTeX: see :func:`write_paper`.
    """
    options = Execution(jobs, device, timeout, scheduler, rerun, reuse)
    read = _checked(suite)
    work = suite_jobs(read, workspace)
    studies = [] if paper is None else plan_studies(read, workspace)
    taken = {}
    if official and not rerun and export is None:
        taken = _official_records(read, work, History(records_folder(workspace)), options)
        _announce(taken)
    trained = iter(run_jobs([job for job in work if job not in taken], workspace, options))
    records = [taken.get(job) or next(trained) for job in work]
    if export is not None:
        for record in records:
            write_record(record, Path(export))
    if paper is not None:
        ids = {record.id for record in taken.values()}
        tables = study_tables(studies, records, workspace, options)
        report = report_of(read, told_apart(records, ids), ids, workspace, studies=tables)
        logger.info("Wrote %s", write_paper(report, paper))
    return as_on_the_board(records, workspace)


@applied_to(suite_records)
def suite(records: list[Record]) -> pd.DataFrame:
    """Run a suite, and return a row for each run. See :func:`suite_records`."""
    return runs_frame(records)


def _official_records(
    suite: Suite, jobs: list[Job], history: History, execution: Execution
) -> dict[Job, Record]:
    """Find the official record of each job. A run in the workspace goes first: it has scores.

    A model that the suite asks for by name is trained even if the official boards left it out.
    """
    official = OfficialRuns()
    named = {name.casefold() for grid in suite.grids for name in grid.models}
    return {
        job: record
        for job in jobs
        if not history.finished(job.key(execution.device)) and (record := official.of_job(job))
        if record.status == "finished" or job.model.name not in named
    }


def _announce(taken: dict[Job, Record]) -> None:
    advice = "--no-official would train"
    if labels := [record.label for record in taken.values() if record.status == "finished"]:
        note(f"Took {len(labels)} official record(s) ({some_of(labels)}); {advice} them.")
    for job, record in taken.items():
        if record.status == "skipped":
            more = "" if job.reason_to_skip() else f" {advice} it."
            logger.warning("Skipped %s, as in the official records. %s%s", job, record.error, more)


def _checked(suite: PathLike) -> Suite:
    """Read a suite, and refuse now a mistake that only its report would meet."""
    read = read_suite(suite)
    outlines(list(expand(read)))
    return read
