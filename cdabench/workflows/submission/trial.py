"""All that is done with a submitted model: first by its author, and then by a maintainer."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any, Self

from pydantic import ValidationError

from cdabench.dataset.side import BUILT_IN
from cdabench.errors import InputError, ModelError
from cdabench.files import PathLike
from cdabench.model_files.catalogue import overview
from cdabench.models.contract import Model
from cdabench.models.registry import missing_inputs
from cdabench.records.schema import Record
from cdabench.records.store import REQUIRED, shipped_records, shipped_suites
from cdabench.records.submissions import VERSION, SubmissionManifest
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from cdabench.suites.expansion import suite_jobs
from cdabench.suites.schema import read_suite
from cdabench.testing.checks import check
from cdabench.validation import explain
from cdabench.workflows.audit import audit_records
from cdabench.workflows.submission.inputs import input_notes
from cdabench.workflows.submission.statement import Statement

logger = logging.getLogger(__name__)


def required_boards() -> dict[tuple[str, str, int], str]:
    """Return the name of each required task, by the ``table`` of its official records."""
    return {
        record.table: f"{record.split.protocol} on {record.dataset.name}"
        for record in shipped_records(REQUIRED)
    }


@dataclass(frozen=True)
class Trial:
    """A model's ``jobs`` on the required tasks, and its ``manifest``. Nothing has trained yet."""

    jobs: list[Job]
    manifest: SubmissionManifest
    workspace: PathLike | None

    @classmethod
    def plan(cls, kind: type[Model], statement: Statement, workspace: PathLike | None) -> Self:
        """Refuse now whatever would keep the model off the boards after hours of training."""
        if kind.control:
            raise InputError(
                f"{kind.name} declares that it is a control, and only models are ranked."
            )
        if not (summary := overview(kind)["summary"]):
            raise InputError(
                f"Give the class of {kind.name} a docstring. The site shows its first line."
            )
        suite = read_suite(shipped_suites()[REQUIRED])
        alone = {"models": [kind.name], "left_out": {}}
        suite = replace(suite, grids=tuple(grid.model_copy(update=alone) for grid in suite.grids))
        jobs = [job for job in suite_jobs(suite, workspace) if type(job.model) is kind]
        boards = {table[:2] for table in required_boards()}
        if {(job.split.dataset.fingerprint, job.split.fingerprint) for job in jobs} != boards:
            raise InputError(
                "The required tasks have other data or folds here than on the official boards. "
                "Move away any file of yours that has the dataset's name."
            )
        for job in jobs:
            _check_job(job)
        notes = input_notes(jobs[0], statement.inputs)
        fields = dict(statement) | {"model": kind.name, "summary": summary, "inputs": notes}
        try:
            return cls(
                jobs, SubmissionManifest.model_validate(fields | {"version": VERSION}), workspace
            )
        except ValidationError as error:
            raise InputError(f"{kind.name} cannot be submitted: {explain(error)}.") from None

    def run_tasks(self, train: Callable[[list[Job]], list[Record]]) -> tuple[Record, ...]:
        """Check that the model keeps the contract, and ``train`` it on the required tasks."""
        job = self.jobs[0]
        logger.info("Checking that %s keeps the plugin contract.", job.model.name)
        checks = check(job.model, job.split.options.dataset if job.part.supplied else None)
        failed = checks[~checks.passed].to_numpy()
        if problems := [f"{name}: {problem}" for name, _, problem in failed]:
            raise ModelError("\n- ".join([f"{job.model.name} fails `cdabench check`.", *problems]))
        logger.info("Running %s.", " and ".join(sorted(required_boards().values())))
        return _finished(train(self.jobs))

    def run_audit(self, execution: Execution) -> tuple[Record, ...]:
        """Audit the model on the dataset of the required tasks, which its inputs are made for."""
        model = self.jobs[0].model
        dataset = self.jobs[0].split.options.dataset
        logger.info("Auditing %s on %s.", model.name, dataset)
        audit = audit_records(model, dataset, workspace=self.workspace, **asdict(execution))
        runs = (audit.safe, *audit.leaky, *audit.smallest, audit.rewired)
        return _finished(list({run.id: run for run in runs}.values()))


def _check_job(job: Job) -> None:
    name = job.model.name
    absent = missing_inputs(job.model, job.split.inputs.side.available)
    if own := [needed for needed in absent if needed not in BUILT_IN]:
        raise InputError(
            f"{name} needs the input {own[0]}, which no package supplies. Others must be able to "
            "run it after `pip install`, so return it from the hook register_inputs."
        )
    if reason := job.reason_to_skip():
        raise InputError(f"{name} cannot run the required tasks. {reason}")
    for parameter, value in job.part.params.items():
        if _has_path(value):
            raise InputError(
                f"The default of {name}'s parameter {parameter} is a path on this machine. "
                "Supply the file as an input of the package instead."
            )


def _has_path(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_path, value.values() if isinstance(value, dict) else value))
    if not isinstance(value, str):
        return False
    paths = PurePosixPath(value), PureWindowsPath(value)
    return any(path.is_absolute() and path.name for path in paths)


def _finished(records: Sequence[Record]) -> tuple[Record, ...]:
    for record in records:
        if record.status != "finished":
            raise ModelError(f"{run_name(record)} {record.status}. {record.error}")
    return tuple(records)


def run_name(record: Record) -> str:
    """Tell a run from the others of its submission."""
    name = f"The run under {record.split.protocol} on {record.dataset.name}"
    return f"{name} with {record.mistake}" if record.mistakes else name
