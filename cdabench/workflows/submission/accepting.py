"""``accept``: checking a submission against a rerun, and putting that rerun on the boards."""

import tempfile
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

from cdabench.errors import CdabenchError, InputError
from cdabench.files import PathLike
from cdabench.models.contract import Model
from cdabench.models.registry import registered_models
from cdabench.records.schema import Record
from cdabench.records.store import accepted_folder
from cdabench.records.submissions import (
    Submission,
    SubmissionManifest,
    read_submission,
    write_submission,
)
from cdabench.runs.execute import execute
from cdabench.runs.execution import Execution
from cdabench.runs.sources import is_library
from cdabench.validation import public, resolve_name
from cdabench.workflows.submission.comparing import differences, file_problems, rerun_problems
from cdabench.workflows.submission.package import check_name, install_package, package_mismatch
from cdabench.workflows.submission.statement import statement_in
from cdabench.workflows.submission.trial import Trial
from cdabench.workflows.verify import DEFAULT_TOLERANCE

_MAX_PROBLEMS = 20


@public
def accept_submission(
    folder: PathLike,
    *,
    install: bool = False,
    verify_inputs: str | Iterable[str] = (),
    check_only: bool = False,
    files_only: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    jobs: int | None = None,
    device: str = "cpu",
    timeout: float | None = None,
    scheduler: str | None = None,
) -> Submission:
    """Check a submission, run it again from scratch, and add that rerun to the official boards.

    Only the author's words are taken from the folder. If it differs from the rerun,
    ``CdabenchError`` is raised, and the boards stay as they are. The result holds the ``manifest``,
    the ``records`` and the ``audit``.

    Args:
        install: install the submission's requirement with pip first. This runs its authors' code.
        verify_inputs: the inputs whose code and pinned downloads you have reviewed.
        check_only: do everything but change the boards.
        files_only: only check the folder's files, which needs neither the model nor the data.
        tolerance: the largest gap between two figures that still agree.
    """
    execution = Execution(jobs, device, timeout, scheduler)
    if not 0 <= tolerance < 1:
        raise InputError(f"--tolerance must be at least 0 and below 1, not {tolerance}.")
    if files_only and (install or verify_inputs):
        raise InputError("--install and --verify-input have no effect with --files-only.")
    claimed = read_submission(Path(folder))
    manifest = claimed.manifest
    check_name(manifest.model, manifest.requirement)
    _reject(file_problems(claimed))
    if files_only:
        return claimed
    reviewed = _reviewed(verify_inputs, manifest)
    if not check_only and is_library(str(accepted_folder())):
        raise InputError(
            "The boards of an installed cdabench cannot be changed. Give --check-only, or work in "
            "a clone that is installed with `pip install -e .`."
        )
    if install:
        install_package(manifest.requirement)
    # A workspace could come with the pull request, so none is used.
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial.plan(_installed(manifest), statement_in(manifest), scratch)
        _reject(
            f"The manifest has {place} = {said!r:.80}, but the package gives {found!r:.80}."
            for place, said, found in differences(
                manifest.model_dump(), trial.manifest.model_dump()
            )
        )
        records = trial.run_tasks(lambda work: execute(work, Path(scratch, "tasks"), execution))
        _reject(rerun_problems(claimed.records, records, tolerance))
        audit = trial.run_audit(execution)
        _reject(rerun_problems(claimed.audit, audit, tolerance))
    accepted = _with_verified(Submission(trial.manifest, records, audit), reviewed)
    if not check_only:
        write_submission(accepted, accepted_folder() / manifest.model)
    return accepted


def _reject(problems: Iterable[str]) -> None:
    """The sentences quote a stranger's text, which must not steer the terminal."""
    lines = ["".join(filter(str.isprintable, text)) for text in islice(problems, _MAX_PROBLEMS)]
    if lines:
        raise CdabenchError("\n- ".join(["The submission is rejected.", *lines]))


def _installed(manifest: SubmissionManifest) -> type[Model]:
    problem: str | None = f"No installed package has the model {manifest.model}."
    if kind := registered_models().get(manifest.model):
        problem = package_mismatch(kind, manifest.requirement, by_hash=True)
    if problem or not kind:
        raise InputError(
            f"{problem} If you trust its code, give --install, or run: {manifest.install_command}"
        )
    return kind


def _reviewed(names: str | Iterable[str], manifest: SubmissionManifest) -> list[str]:
    """The rerun rejects a manifest whose ``made_by`` is false."""
    given = [names] if isinstance(names, str) else names
    reviewed = [resolve_name(name, manifest.inputs, "input in --verify-input") for name in given]
    for name in reviewed:
        if manifest.inputs[name].made_by == "file":
            raise InputError(
                f"The input {name} cannot be verified, as no code builds it from pinned downloads "
                "alone."
            )
    return reviewed


def _with_verified(submission: Submission, names: Collection[str]) -> Submission:
    def cleared(record: Record) -> Record:
        left = tuple(name for name in record.model.unverified_inputs or () if name not in names)
        model = record.model.model_copy(update={"unverified_inputs": left})
        return record.model_copy(update={"model": model})

    notes = submission.manifest.inputs
    verified = {name: notes[name].model_copy(update={"verified": True}) for name in names}
    return Submission(
        submission.manifest.model_copy(update={"inputs": notes | verified}),
        tuple(map(cleared, submission.records)),
        tuple(map(cleared, submission.audit)),
    )
